locals {
  hosts = ["web", "db"]
}

module "host" {
  source = "./host"
  count  = length(local.hosts)
  host   = local.hosts[count.index]
}

resource "terraform_data" "reader" {
  input = [module.host, module.host[*].name, join(",", module.host[*].name)]
}
