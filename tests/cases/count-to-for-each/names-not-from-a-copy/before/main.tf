resource "terraform_data" "subnet" {
  count = length({ east = 1, west = 2 })
  input = values({ east = 1, west = 2 })[count.index]
}

resource "terraform_data" "group" {
  count = length(split(",", "web,api"))
  input = split(",", "web,api")[count.index]
}

locals {
  subnet_ids = concat(terraform_data.subnet[*].id, ["shared"])
  group_ids  = concat(terraform_data.group[*].id, ["default"])
}

resource "terraform_data" "route" {
  count            = length(local.subnet_ids)
  triggers_replace = local.subnet_ids[count.index]
}

resource "terraform_data" "rule" {
  count            = length(local.group_ids)
  triggers_replace = local.group_ids[count.index]
}
