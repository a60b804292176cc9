variable "l" {
  default = [{ name = "a", cfg = { k = 1 } }, { name = "b", cfg = null }]
}

resource "terraform_data" "a" {
  count = length(var.l)
  input = var.l[count.index].cfg
}

resource "terraform_data" "c" {
  count = length(var.l)
  input = try(element(terraform_data.a[*].input.k, count.index), 0)
}

output "n" {
  value = try(length(terraform_data.a[*].input.k), 0)
}
