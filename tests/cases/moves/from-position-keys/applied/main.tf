locals {
  users = ["kim", "ada"]
}

resource "terraform_data" "user" {
  for_each = { for i, user in local.users : i => user }
  input    = each.value
}
