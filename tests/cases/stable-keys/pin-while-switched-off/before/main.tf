locals {
  enabled = false
  tiers   = ["web", "app"]
  ports   = [80, 443]
}

resource "terraform_data" "numbered" {
  for_each         = { for i, tier in local.tiers : tier => i if local.enabled }
  triggers_replace = cidrsubnet("10.0.0.0/16", 8, each.value)
}

resource "terraform_data" "spread" {
  count            = local.enabled ? length(local.ports) : 0
  triggers_replace = [local.ports[count.index], element(["shared"], count.index)]
}
