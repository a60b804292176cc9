module "net" {
  source = "./net"
  z      = [{ name = "a" }, { name = "b" }]
}

module "net2" {
  source = "./net"
  z      = [{ cidr = "x" }]
}

resource "terraform_data" "att" {
  count            = length(module.net.ids)
  triggers_replace = module.net.ids[count.index]
}
