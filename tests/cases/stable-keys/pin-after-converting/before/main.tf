locals {
  tiers = ["web", "app", "db"]
}

# One range per tier.
resource "terraform_data" "subnet" {
  for_each = toset(local.tiers)
  input    = cidrsubnet("10.0.0.0/16", 8, index(local.tiers, each.value))
}
