variable "names" {
  type    = list(string)
  default = ["web", "api", "db"]
}

variable "z" {
  default = ["a", "b"]
}

resource "terraform_data" "x" {
  count = max(length(var.names), length(var.z))
  input = "${element(var.names, count.index)}-${element(var.z, count.index)}"
}

output "o" {
  value = terraform_data.x[*].input
}
