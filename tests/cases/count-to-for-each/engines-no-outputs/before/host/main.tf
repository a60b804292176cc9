variable "host" {
  type = string
}

resource "terraform_data" "this" {
  input = var.host
}
