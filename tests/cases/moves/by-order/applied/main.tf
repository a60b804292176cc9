locals {
  users = ["kim", "ada"]
}

resource "terraform_data" "user" {
  count = length(local.users)
}
