variable "on" {
  type    = bool
  default = false
}

resource "terraform_data" "x" {
  count = var.on ? 1 : 0
  input = "a"
}

locals {
  stored   = var.on ? jsonencode(terraform_data.x[0].input) : null
  compared = var.on ? jsonencode(terraform_data.x[0].input) : null
}

resource "terraform_data" "stored" {
  triggers_replace = [local.stored]
}

module "untyped" {
  source = "./untyped"
  on     = var.on
  given  = var.on ? jsonencode(terraform_data.x[0].input) : null
}

resource "terraform_data" "handed_back" {
  triggers_replace = [module.untyped.own]
}

output "later_conditional" {
  value = local.compared != null ? local.compared : 80
}

output "coalesce" {
  value = coalesce(var.on ? jsonencode(terraform_data.x[0].input) : null, 80)
}

output "is_sensitive" {
  value = [var.on ? issensitive(terraform_data.x[0].id) : null]
}
