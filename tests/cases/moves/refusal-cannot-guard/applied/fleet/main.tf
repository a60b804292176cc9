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
  count = length(local.hosts)
  input = local.hosts[count.index]
}

output "ids" {
  value = terraform_data.host[*].id
}
