variable "name_count" {
  type = number
}

variable "names" {
  type = list(string)
}

resource "terraform_data" "att" {
  count            = var.name_count
  triggers_replace = var.names[count.index]
}
