variable "n" {
  type    = list(any)
  default = [{ name = 1, on = true }, { name = "b", on = "no" }]
}

resource "terraform_data" "x" {
  count = length(var.n)
  input = var.n[count.index]
}
