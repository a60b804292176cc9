variable "ports" {
  type = list(number)
}

resource "terraform_data" "x" {
  count = length(var.ports)
  input = var.ports[count.index]
}
