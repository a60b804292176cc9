locals {
  names = ["a", "b", "c"]
  zones = ["west", "east", "north"]
}

variable "servers" {
  default = 3
}

resource "terraform_data" "segment" {
  count            = 3
  triggers_replace = local.names[count.index]
}

resource "terraform_data" "link" {
  count            = 3
  triggers_replace = terraform_data.segment[count.index].id
}

resource "terraform_data" "copy" {
  count            = 3
  triggers_replace = element(local.zones, count.index)
}

resource "terraform_data" "server" {
  count            = var.servers
  triggers_replace = element(local.zones, count.index)
}
