variable "s" {
}

resource "terraform_data" "p" {
  input = var.s
}

output "on" {
  value = terraform_data.p.input != ""
}
