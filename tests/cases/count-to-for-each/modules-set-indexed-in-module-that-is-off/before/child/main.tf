variable "users" {
  type    = set(string)
  default = ["kim"]
}

resource "terraform_data" "user" {
  count = length(var.users)
  input = tolist(var.users)[count.index]
}

output "first" {
  value = terraform_data.user[0].id
}
