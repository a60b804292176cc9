variable "z" {
  type = any
}

resource "terraform_data" "s" {
  count            = length(var.z)
  triggers_replace = var.z[count.index]
}

output "ids" {
  value = terraform_data.s[*].id
}
