variable "domains" {
  default = ["shop.example", "api.shop.example"]
}

resource "terraform_data" "token" {}

resource "terraform_data" "certificate" {
  input = [for domain in var.domains : { domain_name = domain, record = "${terraform_data.token.id}.${domain}" }]
}

resource "terraform_data" "validation" {
  count            = length(var.domains)
  triggers_replace = terraform_data.certificate.input[count.index].record
}
