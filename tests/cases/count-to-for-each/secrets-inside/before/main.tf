variable "on" {
  type    = bool
  default = true
}

variable "pw" {
  default   = "s3"
  sensitive = true
}

locals {
  users = [{ name = "b", pw = var.pw }, { name = "a", pw = "plain" }]
  m     = { b = var.pw, a = "x" }
}

resource "terraform_data" "a" {
  count = var.on ? length(local.users) : 0
  input = { n = local.users[count.index].name, p = element(local.users, count.index).pw, i = count.index }
}

resource "terraform_data" "b" {
  count = var.on ? length(terraform_data.a) : 0
  input = element(terraform_data.a[*].input, count.index).n
}

resource "terraform_data" "c" {
  count = length(keys(local.m))
  input = [lookup(local.m, keys(local.m)[count.index]), values(local.m)[count.index]]
}

output "o" {
  value = terraform_data.a[*].id
}

output "p" {
  value = terraform_data.c[*].id
}
