locals {
  zones      = ["west", "east", "north"]
  subnet_ids = concat(terraform_data.subnet[*].id, ["shared"])
}

resource "terraform_data" "subnet" {
  count            = length(local.zones)
  triggers_replace = [local.zones[count.index], count.index]
}

resource "terraform_data" "route" {
  count            = length(local.subnet_ids)
  triggers_replace = [local.subnet_ids[count.index], count.index > 1]
}
