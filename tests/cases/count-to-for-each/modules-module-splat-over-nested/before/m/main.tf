variable "n" {}
resource "terraform_data" "x" {
  input = var.n
}

output "n" {
  value = var.n
}

output "l" {
  value = [var.n]
}

output "s" {
  value     = var.n
  sensitive = true
}
