variable "audited" {
  default = false
}

resource "terraform_data" "audit" {
  count = var.audited ? 1 : 0
}

locals {
  policies = concat(["builtin/read"], var.audited ? [terraform_data.audit[0].id] : [])
}

resource "terraform_data" "grant" {
  count            = length(local.policies)
  triggers_replace = local.policies[count.index]
}
