variable "zones" {
  type    = list(string)
  default = ["a", "b", "c"]
}

resource "terraform_data" "private" {
  count            = length(var.zones)
  triggers_replace = [var.zones[count.index], cidrsubnet("10.0.0.0/16", 8, count.index + length(var.zones) + 1)]
}
