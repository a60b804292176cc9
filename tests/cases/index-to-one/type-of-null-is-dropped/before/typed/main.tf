variable "given" {
  type = string
}

resource "terraform_data" "stored" {
  triggers_replace = [var.given]
}
