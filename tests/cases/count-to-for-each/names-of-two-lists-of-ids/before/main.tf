resource "terraform_data" "bastion" {}

variable "zones" {
  default = ["west", "east"]
}

resource "terraform_data" "public" {
  count            = length(var.zones)
  triggers_replace = var.zones[count.index]
}

resource "terraform_data" "private" {
  count            = length(var.zones)
  triggers_replace = var.zones[count.index]
}

locals {
  ids = flatten([terraform_data.public[*].id, terraform_data.private[*].id, [terraform_data.bastion.id]])
}

resource "terraform_data" "mount" {
  count            = length(local.ids)
  triggers_replace = local.ids[count.index]
}
