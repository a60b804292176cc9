variable "zones" {
  default = ["west", "east", "north"]
}

variable "single" {
  default = false
}

locals {
  gateways = var.single ? 1 : length(var.zones)
}

resource "terraform_data" "address" {
  count            = local.gateways
  triggers_replace = element(var.zones, var.single ? 0 : count.index)
}

resource "terraform_data" "gateway" {
  count            = local.gateways
  triggers_replace = terraform_data.address[count.index].id
}

resource "terraform_data" "route" {
  count            = length(var.zones)
  triggers_replace = terraform_data.gateway[var.single ? 0 : count.index].id
}

output "gateways" {
  value = terraform_data.gateway[*].id
}
