variable "n" {
  type = list(string)
}

resource "terraform_data" "x" {
  count = max(1, length(var.n))
  input = try(var.n[count.index], "none")
}
