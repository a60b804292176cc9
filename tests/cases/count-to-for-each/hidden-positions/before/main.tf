locals {
  tiers   = ["web", "app", "db"]
  servers = [{ name = "front", subnet = 0, tier = "web" }, { name = "store", subnet = 2, tier = "db" }]
  slots   = [for i, tier in local.tiers : { name = tier, slot = i }]
  sizes   = { for server in local.servers : server.name => length(server.name) }
}

resource "terraform_data" "subnet" {
  count            = length(local.tiers)
  triggers_replace = cidrsubnet("10.0.0.0/16", 8, count.index)
}

resource "terraform_data" "reader" {
  count = length(local.tiers)
  input = terraform_data.subnet[count.index].id
}

resource "terraform_data" "picker" {
  count = length(local.servers)
  input = terraform_data.subnet[local.servers[count.index].subnet].id
}

resource "terraform_data" "peer" {
  count = length(local.servers)
  input = local.servers[0].name
}

resource "terraform_data" "slot" {
  count = length(local.slots)
  input = local.slots[count.index].slot
}

resource "terraform_data" "plain" {
  count = length(local.servers)

  input = {
    size   = local.sizes[local.servers[count.index].name]
    subnet = terraform_data.subnet[index(local.tiers, local.servers[count.index].tier)].id
    any    = length(local.servers) > 0
  }
}
