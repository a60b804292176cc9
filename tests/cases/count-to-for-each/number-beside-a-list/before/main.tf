variable "n" {
  default = 2
}

variable "users" {
  default = ["zoe", "adam"]
}

resource "terraform_data" "user" {
  count            = var.n
  triggers_replace = var.users[count.index]
}
