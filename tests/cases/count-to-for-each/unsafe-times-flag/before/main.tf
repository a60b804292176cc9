variable "names" {
  type    = list(string)
  default = ["web", "api", "db"]
}

variable "on" {
}

resource "terraform_data" "x" {
  count = length(var.names) * (var.on ? 1 : 0)
  input = var.names[count.index]
}
