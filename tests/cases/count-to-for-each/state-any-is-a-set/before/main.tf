variable "n" {
  type = set(string)
}

resource "terraform_data" "x" {
  count = length(var.n)
  input = tolist(var.n)[count.index]
  triggers_replace = count.index
}

output "f" {
  value = terraform_data.x[0].id
}
