locals {
  hosts = [{ name = "a" }, { name = null }]
}

resource "terraform_data" "host" {
  count = length(local.hosts)
  input = local.hosts[count.index].name
}
