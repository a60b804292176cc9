variable "m" {
  type = map(number)
}

resource "terraform_data" "x" {
  count            = length(var.m)
  input            = keys(var.m)[count.index]
  triggers_replace = values(var.m)[count.index]
}
