variable "enabled" {
  default = true
}

variable "public" {
  type    = bool
  default = true
}

variable "shown" {
  default = false
}

resource "terraform_data" "bastion" {
  count = var.enabled && var.public ? 1 : 0
}

output "ids" {
  value = {
    same        = var.public && var.enabled ? terraform_data.bastion[0].id : null
    negated     = !var.enabled || !var.public ? null : terraform_data.bastion[0].id
    counted     = length(terraform_data.bastion) > 0 ? terraform_data.bastion[0].id : null
    exactly_one = length(terraform_data.bastion) == 1 ? terraform_data.bastion[0].id : null
    narrower    = var.enabled && var.public && var.shown ? terraform_data.bastion[0].id : null
    other_value = var.enabled && var.public ? terraform_data.bastion[0].id : ""
    as_a_list   = var.enabled && var.public ? terraform_data.bastion[0].*.id : []
  }
}
