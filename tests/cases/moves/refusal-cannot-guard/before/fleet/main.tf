variable "hosts" {
  type = list(string)
}

data "terraform_remote_state" "net" {
  backend  = "local"
  config   = { path = "${path.module}/net.json" }
  defaults = { hosts = var.hosts }
}

locals {
  hosts = data.terraform_remote_state.net.outputs.hosts
}

resource "terraform_data" "host" {
  for_each = toset(local.hosts)
  input    = each.value
}

output "ids" {
  value = [for host in local.hosts : terraform_data.host[host].id]
}
