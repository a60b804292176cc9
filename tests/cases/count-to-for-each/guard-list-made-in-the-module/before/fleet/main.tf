variable "hosts" {
  type = list(string)
}

variable "stage" {
  type = string
}

variable "zones" {
  type = set(string)
}

locals {
  names = [for host in var.hosts : "${var.stage}-${host}"]
}

resource "terraform_data" "host" {
  count = length(local.names)
  input = local.names[count.index]
}

resource "terraform_data" "zone" {
  count = length(var.zones)
  input = tolist(var.zones)[count.index]
}
