variable "p" {
  default = [80, 443]
}

resource "terraform_data" "a" {
  count = length(var.p)
}

import {
  for_each = var.p
  to       = terraform_data.a[each.key]
  id       = "x"
}
