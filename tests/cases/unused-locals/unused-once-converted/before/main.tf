locals {
  users      = ["kim", "ada"]
  user_count = length(local.users)
}

resource "terraform_data" "user" {
  count = local.user_count
  input = local.users[count.index]
}
