variable "on" {
  type    = bool
  default = false
}

resource "terraform_data" "x" {
  count = var.on ? 1 : 0
  input = "a"
}

output "format" {
  value = format("%v", var.on ? join("", terraform_data.x[*].id) : null)
}
