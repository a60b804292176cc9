variable "names" {
  type    = list(string)
}
resource "terraform_data" "u" {
  count = length(var.names)
  input = var.names[count.index]
}
