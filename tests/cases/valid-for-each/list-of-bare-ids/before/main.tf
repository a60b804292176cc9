variable "names" {
  type    = list(string)
  default = ["web", "api", "db"]
}

resource "terraform_data" "p" {
  count = length(var.names)
  input = var.names[count.index]
}

resource "terraform_data" "x" {
  for_each = terraform_data.p[*].id
  input    = each.value
}
