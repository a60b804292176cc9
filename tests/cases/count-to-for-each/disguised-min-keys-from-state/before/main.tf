variable "n" {
  type = list(string)
}

resource "terraform_data" "x" {
  count = min(length(var.n), 2)
  input = var.n[count.index]
}
