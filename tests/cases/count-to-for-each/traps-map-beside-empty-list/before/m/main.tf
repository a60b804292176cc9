variable "tags" {
  default = []
}

resource "terraform_data" "tag" {
  count = length(var.tags)
  input = { key = keys(var.tags)[count.index], value = values(var.tags)[count.index] }
}
