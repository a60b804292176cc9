variable "names" {
  type    = list(string)
  default = ["b", "a"]
}

resource "terraform_data" "a" {
  for_each = { for i in range(length(var.names)) : i => var.names[i] }
  input    = [each.key, each.value]
}

resource "terraform_data" "b" {
  for_each = zipmap(range(length(var.names)), var.names)
  input    = [each.value, terraform_data.a[each.key].id, each.key == "0", tonumber(each.key) + 1, format("%02d", each.key)]
}

output "o" {
  value = { for k, v in terraform_data.b : k => v.id }
}
