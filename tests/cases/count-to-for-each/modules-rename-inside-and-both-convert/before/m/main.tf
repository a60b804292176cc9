variable "l" {}
resource "terraform_data" "x" {
  count = length(var.l)
  input = var.l[count.index]
}

moved {
  from = terraform_data.y
  to   = terraform_data.x
}
