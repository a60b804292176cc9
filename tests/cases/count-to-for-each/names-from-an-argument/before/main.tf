variable "on" {
  default = true
}

module "net" {
  source = "./net"
  count  = var.on ? 1 : 0
  zones  = ["west", "east", "north"]
}

resource "terraform_data" "route" {
  count            = var.on ? length(module.net[0].table_ids) : 0
  triggers_replace = module.net[0].table_ids[count.index]
}
