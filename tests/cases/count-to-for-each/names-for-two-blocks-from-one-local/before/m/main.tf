resource "terraform_data" "a" {}

resource "terraform_data" "b" {}

resource "terraform_data" "c" {}

locals {
  ids = [terraform_data.a.id, terraform_data.b.id]
}

resource "terraform_data" "att" {
  count            = length(local.ids)
  triggers_replace = local.ids[count.index]
}

output "ids" {
  value = concat(local.ids, [terraform_data.c.id])
}
