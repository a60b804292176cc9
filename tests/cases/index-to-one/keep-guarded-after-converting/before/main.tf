variable "on" {
  default = true
}

locals {
  names = ["kim", "ada"]
  mixed = [{ name = "a", size = 1 }, { name = "b", size = "large" }]
}

resource "terraform_data" "group" {
  count = var.on ? 1 : 0
}

resource "terraform_data" "any" {
  count = length(local.names) > 0 ? 1 : 0
}

resource "terraform_data" "user" {
  count = var.on ? length(local.names) : 0
  input = [terraform_data.group[0].id, terraform_data.any[0].id, local.names[count.index]]
}

resource "terraform_data" "key" {
  count = length(terraform_data.user)
  input = [terraform_data.group[0].id, terraform_data.user[count.index].id]
}

resource "terraform_data" "disk" {
  count = var.on ? length(local.mixed) : 0
  input = [terraform_data.group[0].id, local.mixed[count.index].size]
}

output "users" {
  value = terraform_data.user[*].id
}
