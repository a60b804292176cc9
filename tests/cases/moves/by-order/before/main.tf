locals {
  users = ["kim", "ada"]
}

resource "terraform_data" "user" {
  for_each = toset(local.users)
}
