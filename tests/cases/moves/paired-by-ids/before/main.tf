module "net" {
  source = "./net"
  zones  = ["west", "east", "north"]
}

resource "terraform_data" "route" {
  for_each         = module.net.subnets
  triggers_replace = each.value
}

resource "terraform_data" "web" {}

resource "terraform_data" "api" {}

resource "terraform_data" "mount" {
  for_each         = { web = terraform_data.web.id, api = terraform_data.api.id }
  triggers_replace = each.value
}
