variable "users" {
  type    = list(string)
  default = ["kim", "ada"]
}

resource "terraform_data" "user" {
  count = length(var.users)
  input = var.users[count.index]
}
