variable "hosts" {
  type    = list(string)
  default = ["web", "db"]
}

locals {
  labels = [for host in var.hosts : upper(host)]
  zones  = ["b", "a"]
}

resource "terraform_data" "label" {
  count = length(local.labels)
  input = "same"
}

resource "terraform_data" "zone" {
  count = length(local.zones)
  input = local.zones[count.index]
}

module "fleet" {
  source = "./fleet"
  hosts  = var.hosts
}
