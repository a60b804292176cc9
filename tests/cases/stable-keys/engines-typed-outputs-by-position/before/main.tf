locals {
  hosts = ["web", "db"]
}

module "host" {
  source   = "./host"
  for_each = { for i, host in local.hosts : i => host }
  host     = each.value
}

resource "terraform_data" "reader" {
  input = module.host
}
