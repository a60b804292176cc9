locals {
  on    = true
  teams = { ops = [{ name = "kim", role = "admin" }, { name = "ada", role = "guest" }] }
  sizes = { cache = "s", db = "xl" }
}

resource "terraform_data" "user" {
  count = length(lookup(local.teams, "ops"))
  input = lookup(lookup(local.teams, "ops")[count.index], "role")
}

resource "terraform_data" "size" {
  count = length(keys(local.sizes))
  input = lookup(local.sizes, keys(local.sizes)[count.index])
}

resource "terraform_data" "switched" {
  count = local.on ? 1 : 0
  input = local.sizes
}

output "all" {
  value = [
    terraform_data.user[*].output,
    lookup(terraform_data.user[0], "output"),
    lookup(terraform_data.switched[0].output, "db"),
    lookup(terraform_data.switched[0], "id"),
  ]
}
