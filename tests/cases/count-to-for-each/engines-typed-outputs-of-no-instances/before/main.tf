variable "hosts" {
  type    = list(string)
  default = ["web", "db"]
}

module "host" {
  source = "./host"
  count  = length(var.hosts)
  host   = var.hosts[count.index]
}

resource "terraform_data" "reader" {
  input = [module.host, module.host[*].name, join(",", module.host[*].name)]
}
