resource "terraform_data" "host" {}

locals {
  users = [terraform_data.host.id]
}

resource "terraform_data" "user" {
  count = length(local.users)
  input = local.users[count.index]
}
