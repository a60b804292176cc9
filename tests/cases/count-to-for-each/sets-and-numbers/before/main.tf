variable "ports" {
  type    = set(number)
  default = [443, 80, 8080]
}

variable "objs" {
  type    = set(object({ name = string, n = number }))
  default = [{ name = "b", n = 1 }, { name = "a", n = 2 }]
}

variable "mixed" {
  default = ["b", 5, true]
}

variable "nums" {
  type    = list(number)
  default = [100, 20, 3.5]
}

resource "terraform_data" "a" {
  count = length(var.ports)
  input = [tolist(var.ports)[count.index], count.index]
}

resource "terraform_data" "b" {
  count = length(var.objs)
  input = [tolist(var.objs)[count.index].n, count.index]
}

resource "terraform_data" "c" {
  count = length(var.mixed)
  input = [var.mixed[count.index], count.index]
}

resource "terraform_data" "d" {
  count = length(var.nums)
  input = sort(var.nums)[count.index]
}

resource "terraform_data" "e" {
  count = length(terraform_data.a)
  input = [terraform_data.a[count.index].id, count.index]
}

output "o" {
  value = [terraform_data.a[*].id, terraform_data.b[*].id, terraform_data.c[*].id, terraform_data.d[*].id, terraform_data.e[*].id, terraform_data.a[1].id, terraform_data.b[0].id, terraform_data.c[2].id]
}
