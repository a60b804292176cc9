variable "names" {
  default = ["b", "a"]
}

resource "terraform_data" "a" {
  count = length(var.names)
}

import {
  for_each = var.names
  to       = terraform_data.a[each.key]
  id       = each.value
}
