variable "s" {
  default   = "zz"
  sensitive = true
}

variable "on" {
  default = true
}

resource "terraform_data" "p" {
  input = var.s
}

resource "terraform_data" "x" {
  count = var.on ? 1 : 0
  input = { a = "k", b = terraform_data.p.input }
}

locals {
  i = terraform_data.x[0].input
}

output "o" {
  value = local.i.a
}
