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
  count = length(var.names)
  input = [try(terraform_data.a[count.index].id, "no"), var.on ? element(terraform_data.a[*].id, count.index) : "off", length(terraform_data.a) > count.index ? terraform_data.a[count.index].id : null, element(coalescelist(terraform_data.a[*].id, ["x"]), count.index)]
}
