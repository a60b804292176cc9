variable "users" {
  type    = any
  default = null
}

resource "terraform_data" "a" {
  count = var.users == null ? 0 : length(var.users)
  input = var.users[count.index].name
}

output "ids" {
  value = terraform_data.a[*].id
}

output "first" {
  value = length(terraform_data.a) > 0 ? terraform_data.a[0].id : ""
}
