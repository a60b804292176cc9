variable "name" {}

variable "zone" {}

resource "terraform_data" "server" {
  triggers_replace = [var.name, var.zone]
}
