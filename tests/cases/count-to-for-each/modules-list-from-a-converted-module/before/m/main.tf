variable "n" {}
output "users" {
  value = [{ name = "b${var.n}" }, { name = "a${var.n}" }]
}
