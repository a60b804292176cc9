variable "names" {
  type    = list(string)
  default = ["web", "api", "db"]
}

variable "z" {
  default = [1, 2, 3]
}

resource "terraform_data" "x" {
  for_each = var.names
  input    = var.z[each.key]
}
