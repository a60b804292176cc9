variable "hosts" {
}

locals {
  zones = ["b", "a"]
}

module "zone" {
  source = "../zone"
  count  = length(local.zones)
  hosts  = var.hosts
}
