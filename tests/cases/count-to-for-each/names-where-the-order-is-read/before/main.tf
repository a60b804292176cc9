resource "terraform_data" "web" {}

resource "terraform_data" "api" {}

resource "terraform_data" "db" {}

variable "on" {
  default = true
}

locals {
  groups = [terraform_data.web.id, terraform_data.api.id, terraform_data.db.id]
}

resource "terraform_data" "grant" {
  count            = var.on ? length(local.groups) : 0
  triggers_replace = local.groups[count.index]
}

output "grants" {
  value = terraform_data.grant[*].id
}

output "first" {
  value = terraform_data.grant[0].id
}
