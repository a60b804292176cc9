variable "l" {}
resource "terraform_data" "x" {
  count = length(var.l)
  input = var.l[count.index]
}

resource "terraform_data" "g" {
  count = length(["y", "x"])
}

output "ids" {
  value = terraform_data.x[*].id
}
