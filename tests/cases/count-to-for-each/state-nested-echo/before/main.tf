variable "m" {
  type = list(string)
}

resource "terraform_data" "x" {
  count = length(var.m)
  input = { Name = var.m[count.index] }
}
