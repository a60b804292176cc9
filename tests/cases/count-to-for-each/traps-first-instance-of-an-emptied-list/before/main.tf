locals {
  names = ["a"]
}

resource "terraform_data" "node" {
  count = length(local.names)
  input = local.names[count.index]
}

resource "terraform_data" "peer" {
  count = length(local.names)
  input = [local.names[count.index], terraform_data.node[0].id]
}

resource "terraform_data" "standby" {
  count = length(local.names) > 1 ? 1 : 0
  input = terraform_data.node[1].id
}
