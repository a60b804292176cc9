variable "on" {
  type    = bool
  default = true
}

variable "ports" {
  default = [80, "8080-8090"]
}

resource "terraform_data" "a" {
  for_each = var.on ? { for i, p in var.ports : i => p } : {}
  input    = [each.key, each.value]
}

resource "terraform_data" "b" {
  for_each = var.on ? { for i, p in var.ports : i => p } : {}
  input    = var.ports[each.key]
}
