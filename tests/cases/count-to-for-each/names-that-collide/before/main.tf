resource "terraform_data" "web" {}

module "net" {
  source = "./net"
}

resource "terraform_data" "grant" {
  count            = length([module.net.public, module.net.private])
  triggers_replace = [module.net.public, module.net.private][count.index]
}

locals {
  twice = [terraform_data.web.id, terraform_data.web.id]
}

resource "terraform_data" "twice" {
  count            = length(local.twice)
  triggers_replace = local.twice[count.index]
}
