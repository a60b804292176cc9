variable "on" {
  default = true
}

resource "terraform_data" "p" {
  count = var.on ? 1 : 0
}

resource "terraform_data" "x" {
  for_each = toset(terraform_data.p[*].id)
  input    = each.key
}

output "o" {
  value = terraform_data.x[terraform_data.p[0].id].id
}
