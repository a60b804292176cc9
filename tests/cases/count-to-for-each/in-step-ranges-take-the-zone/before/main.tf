variable "azs" {
  type = list(string)
}

variable "public" {
  type = list(string)
}

variable "private" {
  type = list(string)
}

resource "terraform_data" "gateway" {
  count            = length(var.public)
  triggers_replace = [var.public[count.index], element(var.azs, count.index)]
}

resource "terraform_data" "route" {
  count            = length(var.private)
  triggers_replace = [var.private[count.index], element(terraform_data.gateway[*].id, count.index)]
}

output "gateways" {
  value = terraform_data.gateway[*].id
}
