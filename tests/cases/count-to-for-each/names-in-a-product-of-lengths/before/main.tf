resource "terraform_data" "web" {}

resource "terraform_data" "api" {}

locals {
  ports  = [80, 443]
  groups = [terraform_data.web.id, terraform_data.api.id]
}

resource "terraform_data" "rule" {
  count            = length(local.groups) * length(local.ports)
  triggers_replace = [local.groups[floor(count.index / length(local.ports))], local.ports[count.index % length(local.ports)]]
}
