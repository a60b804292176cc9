variable "names" {
  type    = set(string)
  default = ["web", "api", "db"]
}

resource "terraform_data" "x" {
  count = length(var.names)
  input = var.names[count.index]
}
