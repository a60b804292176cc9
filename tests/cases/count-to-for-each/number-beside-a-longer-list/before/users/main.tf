variable "n" {}

variable "users" {}

resource "terraform_data" "user" {
  count            = var.n
  triggers_replace = var.users[count.index]
}
