locals {
  users = ["kim", "ada"]
  on    = true
  also  = true
}

resource "terraform_data" "plain" {
  count = length(local.users) * (local.also ? 1 : 0)
  input = local.users[count.index]
}

resource "terraform_data" "user" {
  count = (local.on ? length(local.users) : 0) * (local.also ? 1 : 0)
  input = local.users[count.index]
}

resource "terraform_data" "twice" {
  count = length(local.users) * (local.on ? 1 : 0) * (local.also ? 1 : 0)
  input = local.users[count.index]
}

resource "terraform_data" "first" {
  count = (local.on ? 1 : 0) * (local.also ? 1 : 0) * length(local.users)
  input = local.users[count.index]
}
