locals {
  table = { dev = ["east"], prod = ["west", "east"] }
  rows  = { prod = ["west", "east"] }
  a     = local.table[terraform.workspace]
  b     = try(local.rows[terraform.workspace], ["east"])
}

resource "terraform_data" "a" {
  count            = length(local.a)
  triggers_replace = local.a[count.index]
}

resource "terraform_data" "b" {
  count            = length(local.b)
  triggers_replace = local.b[count.index]
}
