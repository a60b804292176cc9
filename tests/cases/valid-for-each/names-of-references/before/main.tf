resource "terraform_data" "web" {}

resource "terraform_data" "api" {}

resource "terraform_data" "rule" {
  for_each         = toset([terraform_data.web.id, terraform_data.api.id])
  triggers_replace = each.key
}

module "audit" {
  source    = "./firewall"
  group_ids = [terraform_data.api.id]
}

output "rules" {
  value = { for id, rule in terraform_data.rule : id => rule.id }
}
