module "net" {
  source = "./net"
  zones  = ["west", "east", "north"]
}

module "routes" {
  source    = "./routes"
  table_ids = module.net.table_ids
}
