variable "on" {
  type    = bool
  default = false
}

resource "terraform_data" "x" {
  count = var.on ? 1 : 0
  input = "a"
}

locals {
  policy = var.on ? jsonencode(terraform_data.x[0].input) : null
}

resource "terraform_data" "reader" {
  triggers_replace = [local.policy == null, jsonencode([local.policy]), coalesce(local.policy, "none")]
  input            = local.policy != null ? local.policy : "none"
}

module "typed" {
  source = "./typed"
  given  = local.policy
}

output "policy" {
  value = local.policy
}
