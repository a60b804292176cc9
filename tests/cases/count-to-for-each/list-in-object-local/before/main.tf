locals {
  cfg   = { users = ["b", "a"], n = 2 }
  zones = ["y", "x"]
}

resource "terraform_data" "a" {
  count = length(local.cfg["users"])
  input = local.cfg.users[count.index]
}

resource "terraform_data" "b" {
  count = length(local.zones)
  input = [local.zones[count.index % length(local.zones)], element(local.zones[*], count.index), [for z in local.zones : upper(z)][count.index]]
}
