variable "users" {
  default = [{ name = "b", team = "x" }, { name = "a", team = "x" }]
}

locals {
  names = [for u in var.users : u.name]
  teams = var.users[*].team
}

resource "terraform_data" "a" {
  count = length(var.users)
  input = local.teams[count.index]
}

resource "terraform_data" "b" {
  count = length(local.names)
  input = [local.names[count.index], terraform_data.a[count.index].id]
}

resource "terraform_data" "c" {
  count = length(local.teams)
  input = [local.teams[count.index], terraform_data.b[count.index].id]
}
