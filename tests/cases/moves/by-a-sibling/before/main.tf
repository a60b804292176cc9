locals {
  users = ["ada", "kim"]
}

resource "terraform_data" "user" {
  for_each = toset(local.users)
  input    = each.value
}

resource "terraform_data" "key" {
  for_each = toset(local.users)
  input    = terraform_data.user[each.key].id
}
