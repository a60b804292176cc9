locals {
  enabled = true
  names   = ["a"]
}

resource "terraform_data" "node" {
  count = local.enabled ? length(concat(local.names, ["b"])) : 0
  input = concat(local.names, ["b"])[count.index]
}

resource "terraform_data" "gateway" {
  count = local.enabled ? 1 : 0
  input = terraform_data.node[0].id
}
