variable "ranges" {
  type = list(string)
}

locals {
  zones = ["a", "b", "c"]
}

resource "terraform_data" "subnet" {
  count            = length(var.ranges)
  triggers_replace = [var.ranges[count.index], local.zones[count.index]]
}
