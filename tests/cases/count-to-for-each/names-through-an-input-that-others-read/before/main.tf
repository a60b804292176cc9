resource "terraform_data" "web" {}

resource "terraform_data" "api" {}

module "shop" {
  source    = "./firewall"
  group_ids = [terraform_data.web.id, terraform_data.api.id]
}

output "groups" {
  value = module.shop.groups
}

output "first" {
  value = module.shop.first
}
