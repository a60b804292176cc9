variable "names" {
  type    = list(string)
  default = ["web", "api", "db"]
}

resource "terraform_data" "p" {
  for_each = { for i, n in var.names : i => n }
  input    = each.value
}

resource "terraform_data" "x" {
  for_each = toset([for s in terraform_data.p : s.id])
  input    = each.key
}

output "o" {
  value = terraform_data.x
}
