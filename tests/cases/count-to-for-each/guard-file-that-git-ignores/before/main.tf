locals {
  hosts = jsondecode(file("${path.module}/hosts.json"))
  zones = fileexists("${path.module}/local.json") ? ["c"] : ["a", "b"]
}

resource "terraform_data" "host" {
  count = length(local.hosts)
  input = local.hosts[count.index]
}

resource "terraform_data" "zone" {
  count = length(local.zones)
  input = local.zones[count.index]
}
