variable "users" {
  default = [{ name = "c", on = true }, { name = "b", on = false }, { name = "a", on = true }]
}

locals {
  m = {
    for idx, u in var.users :
    idx => merge(u, { n = idx })
  }
}

resource "terraform_data" "a" {
  for_each = { for i, u in var.users : i => u if u.on }
  input    = [each.key, each.value.name]
}

resource "terraform_data" "b" {
  for_each = terraform_data.a
  input    = [each.key, each.value.id, var.users[each.key].name]
}

resource "terraform_data" "c" {
  for_each = local.m
  input    = [each.value, local.m[each.key].n, try(terraform_data.a[each.key].id, null), contains(keys(terraform_data.a), each.key)]
}

resource "terraform_data" "d" {
  for_each = { for k, v in terraform_data.a : k => v.id if k != "0" }
  input    = each.value
}

output "o" {
  value = [terraform_data.a["2"].id, values(terraform_data.b)[*].id, keys(terraform_data.c), lookup(terraform_data.a, "1", null), keys(terraform_data.d)]
}
