variable "z" {
  type    = list(string)
  default = ["x", "y"]
}

module "net" {
  source = "./net"
  z      = var.z
}

module "app" {
  source = "./app"
  ids    = module.net.ids
}
