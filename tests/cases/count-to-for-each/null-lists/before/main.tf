variable "l" {
  type    = list(string)
  default = ["b", "a"]
}

variable "o" {
  type    = list(object({ name = string }))
  default = null
}

resource "terraform_data" "a" {
  count = var.o == null ? 0 : length(var.o)
  input = var.o[count.index].name
}

resource "terraform_data" "b" {
  count = try(length(var.l), 0)
  input = var.l[count.index]
}

resource "terraform_data" "c" {
  count = length(coalesce(var.l, []))
  input = var.l[count.index]
}

resource "terraform_data" "d" {
  count = length(var.l != null ? var.l : [])
  input = var.l[count.index]
}

output "a" {
  value = terraform_data.a[*].id
}
