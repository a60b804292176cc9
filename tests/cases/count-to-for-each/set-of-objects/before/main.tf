variable "r" {
  type    = set(object({ name = string, port = number, tags = optional(list(string)) }))
  default = [{ name = "b", port = 10 }, { name = "a-b", port = 9 }, { name = "a", port = 100, tags = ["x"] }, { name = "A", port = 1 }]
}

resource "terraform_data" "x" {
  count = length(var.r)
  input = tolist(var.r)[count.index]
}

output "o" {
  value = terraform_data.x[*].id
}
