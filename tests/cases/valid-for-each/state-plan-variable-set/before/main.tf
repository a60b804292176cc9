variable "s" {
  type = set(string)
}

variable "u" {
}

resource "terraform_data" "x" {
  for_each = var.s
}

resource "terraform_data" "y" {
  for_each = var.u
}
