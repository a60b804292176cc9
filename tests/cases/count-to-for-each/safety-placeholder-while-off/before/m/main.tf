variable "users" {
  default = ""
}

resource "terraform_data" "a" {
  count = var.users != "" ? length(var.users) : 0
  input = var.users[count.index]
}
