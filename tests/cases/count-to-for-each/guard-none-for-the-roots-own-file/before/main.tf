locals {
  hosts = jsondecode(file("hosts.json"))
}

resource "terraform_data" "host" {
  count = length(local.hosts)
  input = local.hosts[count.index]
}
