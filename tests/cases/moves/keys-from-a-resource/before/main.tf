variable "domains" {
  default = ["shop.example", "api.shop.example"]
}

resource "terraform_data" "token" {}

resource "terraform_data" "certificate" {
  input = [for domain in var.domains : { domain_name = domain, record = "${terraform_data.token.id}.${domain}" }]
}

resource "terraform_data" "validation" {
  for_each         = { for option in terraform_data.certificate.input : option.domain_name => option }
  triggers_replace = each.value.record
}
