locals {
  tiers = ["web", "db"]
}

resource "terraform_data" "tier" {
  count = length(local.tiers)
  input = local.tiers[count.index]
}
