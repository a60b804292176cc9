locals {
  zones = ["west", "east"]
}

module "node" {
  source = "./node"
  count  = length(local.zones)
  name   = "node-${count.index + 1}"
  zone   = local.zones[count.index]
}
