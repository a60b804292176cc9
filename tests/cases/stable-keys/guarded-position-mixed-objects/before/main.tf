variable "on" {
  type    = bool
  default = true
}

variable "rules" {
  default = [{ name = "b", port = 80 }, { name = "a", port = "8080-8090" }]
}

resource "terraform_data" "a" {
  for_each = var.on ? { for i, r in var.rules : i => r } : {}
  input    = var.rules[each.key].port
}
