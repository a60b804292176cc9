resource "terraform_data" "token" {}

variable "others" {
  default = ["b.example.org", "a.example.org"]
}

locals {
  options = toset([for domain in var.others : { domain_name = domain, record = "${terraform_data.token.id}.${domain}" }])
}

resource "terraform_data" "record" {
  count            = length(var.others)
  triggers_replace = tolist(local.options)[count.index].record
}

output "records" {
  value = terraform_data.record[*].id
}
