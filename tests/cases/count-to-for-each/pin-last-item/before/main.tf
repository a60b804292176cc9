variable "names" {
  type    = list(string)
  default = ["b", "a", "c"]
}

resource "terraform_data" "a" {
  count = length(var.names)
  input = { name = var.names[count.index], last = count.index == length(var.names) - 1 }
}
