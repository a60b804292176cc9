locals {
  users = ["kim", "ada"]
  all   = true
}

resource "terraform_data" "user" {
  count = local.all ? length(local.users) : 2
  input = local.users[count.index]
}

resource "terraform_data" "key" {
  count = length(terraform_data.user)
  input = terraform_data.user[count.index].id
}

resource "terraform_data" "note" {
  count = length(terraform_data.key)
  input = terraform_data.key[count.index].id
}
