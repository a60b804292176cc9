variable "on" {
  type    = bool
  default = false
}

resource "terraform_data" "x" {
  count = var.on ? 1 : 0
  input = "a"
}

output "number" {
  value = var.on ? (terraform_data.x[0].input == null ? "auto" : terraform_data.x[0].input) : 0
}
