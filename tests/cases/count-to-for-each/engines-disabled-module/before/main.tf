variable "on" {
  type    = bool
  default = false
}

module "fleet" {
  source = "./fleet"
  hosts  = ["api"]

  lifecycle {
    enabled = var.on
  }
}

locals {
  hosts = concat(try(module.fleet.hosts, []), ["web", "db"])
}

resource "terraform_data" "host" {
  count = length(local.hosts)
  input = local.hosts[count.index]
}
