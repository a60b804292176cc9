variable "enabled" {
  type = bool
}

variable "zones" {
  default = ["b", "a"]
}

resource "terraform_data" "zone" {
  count = var.enabled ? length(var.zones) : 0
  input = var.zones[count.index]
}
