variable "on" {
  type    = bool
  default = false
}

resource "terraform_data" "x" {
  count = var.on ? 1 : 0
  input = "a"
}

variable "given" {}

resource "terraform_data" "stored" {
  triggers_replace = [var.given]
}

output "own" {
  value = var.on ? jsonencode(terraform_data.x[0].input) : null
}
