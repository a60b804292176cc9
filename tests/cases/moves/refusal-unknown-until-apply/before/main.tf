resource "terraform_data" "host" {}

locals {
  users = [terraform_data.host.id]
}

resource "terraform_data" "user" {
  for_each = toset(local.users)
  input    = each.value
}
