variable "names" {
  type    = list(string)
  default = ["b", "a"]
}

variable "on" {
  type    = bool
  default = false
}

resource "terraform_data" "a" {
  count = var.on ? length(var.names) : 0
  input = var.names[count.index]
}

resource "terraform_data" "b" {
  count = var.on ? 0 : length(var.names)
  input = var.names[count.index]
}

resource "terraform_data" "c" {
  count = length(var.names)
  input = try(concat(terraform_data.a[*].id, terraform_data.b[*].id)[count.index], "none")
}
