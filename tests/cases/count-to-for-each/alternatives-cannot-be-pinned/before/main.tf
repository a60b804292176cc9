locals {
  m = { prod = ["a", "b", "c"], dev = ["a"] }
  l = local.m[terraform.workspace]
  o = ["x"]
}

resource "terraform_data" "b" {
  count            = length(local.l)
  triggers_replace = [local.l[count.index], cidrsubnet("10.0.0.0/16", 8, count.index + length(local.o))]
}
