module "net" {
  source = "./net"
  zones  = ["west", "east", "north"]
}

resource "terraform_data" "route" {
  count            = length(module.net.subnets)
  triggers_replace = module.net.subnets[count.index]
}

resource "terraform_data" "web" {}

resource "terraform_data" "api" {}

resource "terraform_data" "mount" {
  count            = 2
  triggers_replace = [terraform_data.web.id, terraform_data.api.id][count.index]
}
