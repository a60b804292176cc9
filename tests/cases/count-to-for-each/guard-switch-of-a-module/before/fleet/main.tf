variable "hosts" {
  type = list(string)
}

variable "spares" {
  type    = list(string)
  default = []
}

variable "create" {
  type    = bool
  default = true
}

variable "wanted" {
  type = bool
}

locals {
  create = var.create && var.wanted && max(length(var.hosts), length(var.spares)) > 0
}

resource "terraform_data" "host" {
  count = local.create ? length(var.hosts) : 0
  input = var.hosts[count.index]
}
