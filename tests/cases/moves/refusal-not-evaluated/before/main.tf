locals {
  users = ["kim", "ada"]
}

resource "terraform_data" "user" {
  for_each = { for user in local.users : base64gzip(user) => user }
  input    = each.value
}
