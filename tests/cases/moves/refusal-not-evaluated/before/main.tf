locals {
  users = ["kim", "ada"]
}

resource "terraform_data" "user" {
  for_each = { for user in local.users : uuidv5("dns", user) => user }
  input    = each.value
}
