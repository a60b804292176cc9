variable "r" {
  default = [{ name = "a" }, { name = "b" }]
}

resource "terraform_data" "x" {
  for_each = var.r
  input    = cidrsubnet("10.0.0.0/16", 8, each.key)
}
