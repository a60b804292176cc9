variable "names" {
  type    = list(string)
  default = ["b", "a", "c"]
}

resource "terraform_data" "a" {
  count = length(var.names)
  input = sort(var.names)[count.index]
}

resource "terraform_data" "b" {
  count = length(var.names)
  input = [var.names[count.index], terraform_data.a[count.index].output]
}

resource "terraform_data" "c" {
  count = length(terraform_data.a)
  input = [var.names[count.index], terraform_data.a[count.index].output]
}
