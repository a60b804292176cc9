variable "ids" {
}

locals {
  ids = var.ids
}

resource "terraform_data" "att" {
  count            = length(local.ids)
  triggers_replace = local.ids[count.index]
}

output "ids" {
  value = local.ids
}
