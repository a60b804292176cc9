variable "v" {}
resource "terraform_data" "a" {
  count = length(var.v)
  input = [tolist(var.v)[count.index], count.index]
}

output "ids" {
  value = [terraform_data.a[*].id, terraform_data.a[0].id]
}
