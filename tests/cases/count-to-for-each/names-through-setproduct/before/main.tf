locals {
  zones = ["west", "east"]
  ports = [80, 443]
  rules = [for pair in setproduct(terraform_data.net[*].id, local.ports) : { net_id = pair[0], port = pair[1] }]
}

resource "terraform_data" "net" {
  count            = length(local.zones)
  triggers_replace = local.zones[count.index]
}

resource "terraform_data" "rule" {
  count            = length(local.rules)
  triggers_replace = [local.rules[count.index].net_id, local.rules[count.index].port]
}
