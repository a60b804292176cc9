resource "terraform_data" "token" {}

locals {
  hosts   = ["shop", "api", "test"]
  records = { for host in local.hosts : host => "${terraform_data.token.id}.${host}" }
  live    = [for host, record in local.records : record if host != "test"]
}

resource "terraform_data" "record" {
  count            = length(local.live)
  triggers_replace = local.live[count.index]
}
