variable "size" {
  default = 0
}

variable "limits" {
  default = {}
}

resource "terraform_data" "app" {
  input = [var.size, var.limits]
}
