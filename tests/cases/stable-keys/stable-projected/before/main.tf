variable "names" {
  type    = list(string)
  default = ["b", "a"]
}

resource "terraform_data" "a" {
  count = length(var.names)
  input = var.names[count.index]
}

locals {
  ids = terraform_data.a[*].id
}

resource "terraform_data" "b" {
  for_each = { for i, id in local.ids : i => id }
  input    = [each.value, local.ids[each.key], var.names[each.key]]
}

resource "terraform_data" "c" {
  for_each = { for i, id in terraform_data.a.*.id : tostring(i) => id }
  input    = each.value
}

output "o" {
  value = [values(terraform_data.b)[*].id, terraform_data.c["1"].id]
}
