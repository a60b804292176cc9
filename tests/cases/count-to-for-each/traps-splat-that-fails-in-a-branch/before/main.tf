variable "on" {
  type    = bool
  default = false
}

locals {
  l = [{ name = "a", x = "s" }, { name = "b" }]
}

resource "terraform_data" "c" {
  count = length(local.l)
  input = var.on ? element(local.l[*].x, count.index) : 5
}
