variable "on" {
  type    = bool
  default = false
}

variable "hosts" {
  type    = list(string)
  default = ["web", "db"]
}

resource "terraform_data" "host" {
  count = var.on ? length(var.hosts) : 0
  input = var.hosts[count.index]
}
