variable "names" {
  type    = list(string)
  default = ["b", "a"]
}

variable "on" {
  type    = bool
  default = true
}

resource "terraform_data" "s" {
  count = var.on ? 1 : 0
  input = "x"
}

resource "terraform_data" "a" {
  count = var.on ? length(var.names) : 0
  input = [join("", terraform_data.s.*.id), concat(terraform_data.s.*.id, [""])[0], var.names[count.index]]
}
