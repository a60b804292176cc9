variable "m" {
  default = { b = { n = 1 }, a = { n = "x" }, "10" = { n = true } }
}

variable "on" {
  type    = bool
  default = true
}

resource "terraform_data" "a" {
  count = var.on ? length(var.m) : 0
  input = [keys(var.m)[count.index], values(var.m)[count.index].n, count.index, var.m[keys(var.m)[count.index]]]
}

resource "terraform_data" "b" {
  count = length(keys(var.m))
  input = [lookup(var.m, element(keys(var.m), count.index), null), terraform_data.a[count.index].id]
}

resource "terraform_data" "c" {
  count = length(terraform_data.a)
  input = [values(var.m)[count.index], terraform_data.a[count.index].id]
}

resource "terraform_data" "d" {
  count = length(reverse(keys(var.m)))
  input = reverse(keys(var.m))[count.index]
}

output "o" {
  value = [terraform_data.a[*].id, terraform_data.b[1].id, terraform_data.c.*.id, terraform_data.d[*].id]
}
