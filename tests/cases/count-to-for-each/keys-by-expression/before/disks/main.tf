variable "hosts" {
  type = list(object({ name = string, size = number }))
}

variable "zones" {
  type = list(string)
}

resource "terraform_data" "disk" {
  count = length(var.hosts)
  input = var.hosts[count.index].size
}

resource "terraform_data" "backup" {
  count = length(terraform_data.disk)
  input = terraform_data.disk[count.index].id
}

output "ids" {
  value = terraform_data.disk[*].id
}
