variable "names" {
  type    = list(string)
  default = ["b", "a"]
}

variable "other" {
  type    = list(string)
  default = ["d", "c"]
}

resource "terraform_data" "a" {
  count = length(var.names)
  input = var.names[count.index]
}

resource "terraform_data" "b" {
  count = terraform_data.a[0].input == "b" && length(terraform_data.a[*].id) > 1 ? length(var.other) : 0
  input = var.other[count.index]
}

resource "terraform_data" "c" {
  count = terraform_data.a[1].input == "a" ? length(var.names) : 0
  input = terraform_data.a[count.index].id
}

output "o" {
  value = [terraform_data.b[*].id, terraform_data.c[*].id]
}
