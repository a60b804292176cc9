resource "terraform_data" "web" {}

resource "terraform_data" "api" {}

locals {
  ids = [terraform_data.web.id]
  n   = length(concat(local.ids, [terraform_data.api.id]))
}

resource "terraform_data" "rule" {
  count            = local.n
  triggers_replace = concat(local.ids, [terraform_data.api.id])[count.index]
}
