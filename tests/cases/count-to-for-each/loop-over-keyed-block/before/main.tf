resource "terraform_data" "user" {
  for_each = { web = "alice", db = "bob" }
  input    = each.value
}

locals {
  user_ids = [for user in terraform_data.user : user.id]
  users    = [for user in terraform_data.user : user]
}

resource "terraform_data" "grant" {
  count = length(local.user_ids)
  input = local.user_ids[count.index]
}

resource "terraform_data" "audit" {
  count = length(local.users)
  input = element(local.users, count.index).output
}

output "grants" {
  value = terraform_data.grant[*].output
}
