variable "n" {
}

resource "terraform_data" "x" {
  count = length(var.n)
  input = var.n[count.index]
}
