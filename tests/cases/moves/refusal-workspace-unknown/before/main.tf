locals {
  users = [terraform.workspace]
}

resource "terraform_data" "user" {
  for_each = toset(local.users)
  input    = each.value
}
