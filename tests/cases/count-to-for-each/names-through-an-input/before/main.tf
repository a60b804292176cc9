resource "terraform_data" "web" {}

resource "terraform_data" "api" {}

module "shop" {
  source = "./service"
  ids    = [terraform_data.web.id, terraform_data.api.id]
}

module "audit" {
  source      = "./firewall"
  group_ids   = ["sg-1"]
  group_count = 1
}
