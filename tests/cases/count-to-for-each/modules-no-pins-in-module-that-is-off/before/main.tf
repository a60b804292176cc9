locals {
  on    = false
  zones = ["a"]
}

module "child" {
  source = "./child"
  count  = local.on ? length(local.zones) : 0
  zone   = local.zones[count.index]
  users  = ["kim", "ada"]
}
