variable "r" {
  type    = set(object({ name = string }))
  default = [{ name = "a" }]
}

resource "terraform_data" "x" {
  for_each = var.r
  input    = each.value.name
}
