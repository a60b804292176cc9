locals {
  hosts = ["web", "db"]
}

resource "terraform_data" "host" {
  count = length(local.hosts)
  input = local.hosts[count.index]
}
