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
  input = { a = "a", b = "b", l = [5, 6] }
}

resource "terraform_data" "a" {
  count = length(var.names)
  input = { a = terraform_data.s[0].output[var.names[count.index]], b = terraform_data.s[0].output.l[count.index] }
}

resource "terraform_data" "b" {
  count = length(var.names)
  input = [terraform_data.a[count.index].output[terraform_data.s[0].output.a], terraform_data.s[0].output[terraform_data.a[count.index].output.a], terraform_data.a[*].output[var.names[count.index]]]
}

output "o" {
  value = terraform_data.s[0].output[terraform_data.a[0].output.a]
}

output "p" {
  value = terraform_data.a[*].output[terraform_data.s[0].output.a]
}
