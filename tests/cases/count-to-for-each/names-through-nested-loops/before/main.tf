resource "terraform_data" "web" {}

resource "terraform_data" "api" {}

locals {
  ports = [80, 443]
  rules = flatten([for id in [terraform_data.web.id, terraform_data.api.id] : [for port in local.ports : { group_id = id, port = port }]])
  links = flatten([for id in [terraform_data.web.id, terraform_data.api.id] : [for port in local.ports : "${id}:${port}"]])
}

resource "terraform_data" "rule" {
  count            = length(local.rules)
  triggers_replace = local.rules[count.index]
}

resource "terraform_data" "link" {
  count            = length(local.links)
  triggers_replace = local.links[count.index]
}

output "links" {
  value = terraform_data.link[*].id
}
