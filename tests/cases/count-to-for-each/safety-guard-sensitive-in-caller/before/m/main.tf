variable "names" {
  type    = list(string)
  default = ["web", "api", "db"]
}

variable "on" {
}

resource "terraform_data" "x" {
  count = var.on ? length(var.names) : 0
  input = var.names[count.index]
}
