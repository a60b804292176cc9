resource "terraform_data" "a" {}

resource "terraform_data" "b" {}

resource "terraform_data" "c" {}

locals {
  ids   = [terraform_data.a.id, terraform_data.b.id, terraform_data.c.id]
  rules = [for id in local.ids : { id = id, hub = local.ids[0] }]
}

resource "terraform_data" "att" {
  count            = length(local.rules)
  triggers_replace = local.rules[count.index]
}
