locals {
  hosts = ["web", "db"]
}

variable "key" {
  type    = string
  default = "1.0"
}

resource "terraform_data" "host" {
  for_each = { for i, host in local.hosts : i => host }
  input    = each.value
}

output "found" {
  value = [try(terraform_data.host["01"].input, "none"), can(terraform_data.host[var.key]), try(terraform_data.host["1"].input, "none")]
}
