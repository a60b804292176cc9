locals {
  tiers = ["web", "app", "db"]
  zones = ["a", "b", "c"]
}

resource "terraform_data" "numbered" {
  for_each         = { for i, tier in local.tiers : tier => i }
  triggers_replace = cidrsubnet("10.0.0.0/16", 8, each.value)
}

resource "terraform_data" "paired" {
  for_each         = { for i, tier in local.tiers : tier => i }
  triggers_replace = local.zones[each.value]
}

resource "terraform_data" "both" {
  for_each         = { for i, tier in local.tiers : tier => { tier = tier, position = i } }
  triggers_replace = [local.zones[each.value.position], each.value.position + 1]
}
