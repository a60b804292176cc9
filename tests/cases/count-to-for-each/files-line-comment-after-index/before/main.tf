locals {
  users = ["kim", "ada"]
}

resource "terraform_data" "user" {
  count = length(local.users)
  input = local.users[count.index]
}

output "ends" {
  value = [terraform_data.user[
    0
    ].id, terraform_data.user[1 # why
  ].id]
}
