variable "names" {
  type      = list(string)
  sensitive = true
}

resource "terraform_data" "x" {
  count = 2
  input = var.names[count.index]
}

resource "terraform_data" "y" {
  count = length(var.names)
  input = var.names[count.index]
}
