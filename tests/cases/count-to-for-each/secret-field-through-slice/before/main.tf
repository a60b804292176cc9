variable "token" {
  default   = "hush"
  sensitive = true
}

locals {
  hosts = [{ name = "a", token = var.token }, { name = "b", token = var.token }]
  first = slice(local.hosts, 0, 1)
}

resource "terraform_data" "host" {
  count = length(local.first)
  input = local.first[count.index].name
}
