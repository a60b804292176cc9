variable "l" {}
resource "terraform_data" "x" {
  count = length(var.l)
  input = var.l[count.index]
}
