resource "terraform_data" "web" {}

resource "terraform_data" "api" {}

resource "terraform_data" "db" {}

locals {
  base = [terraform_data.web.id, terraform_data.api.id]
  all  = concat(local.base, [terraform_data.db.id])
}

resource "terraform_data" "reader" {
  count            = length(local.base)
  triggers_replace = local.base[count.index]
}

resource "terraform_data" "writer" {
  count            = length(local.all)
  triggers_replace = element(local.all, count.index)
}

output "base" {
  value = local.base
}

output "all" {
  value = local.all
}
