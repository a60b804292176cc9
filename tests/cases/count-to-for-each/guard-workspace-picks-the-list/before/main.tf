locals {
  table = { default = ["web", "db"], prod = ["db", "web"] }
  hosts = local.table[terraform.workspace]
}

resource "terraform_data" "host" {
  count = length(local.hosts)
  input = local.hosts[count.index]
}
