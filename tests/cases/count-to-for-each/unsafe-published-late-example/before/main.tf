variable "names" {
  type    = list(string)
  default = []
}

resource "terraform_data" "x" {
  count = length(var.names)
  input = var.names[count.index]
}

output "ids" {
  value = terraform_data.x[*].id
}
