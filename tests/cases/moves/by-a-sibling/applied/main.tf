locals {
  users = ["kim", "ada"]
}

resource "terraform_data" "user" {
  count = length(local.users)
  input = local.users[count.index]
}

resource "terraform_data" "key" {
  count = length(local.users)
  input = terraform_data.user[count.index].id
}
