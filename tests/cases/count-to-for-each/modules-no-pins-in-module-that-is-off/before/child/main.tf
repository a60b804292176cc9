variable "zone" {}

variable "users" {
  type = list(string)
}

resource "terraform_data" "user" {
  count = length(var.users)
  input = [var.users[count.index], count.index]
}
