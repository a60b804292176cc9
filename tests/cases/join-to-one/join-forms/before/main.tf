variable "on" {
  type    = bool
  default = true
}

resource "terraform_data" "a" {
  count = var.on ? 1 : 0
  input = 5
}

resource "terraform_data" "b" {
  count = var.on ? 1 : 0
  input = [join("", terraform_data.a.*.id), join("", terraform_data.a.*.output), element(concat(terraform_data.a.*.output, [""]), 0), concat(terraform_data.a[*].id, [""])[0]]
}
