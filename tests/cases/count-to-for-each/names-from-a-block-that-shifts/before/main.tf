module "net" {
  source = "./net"
  zones  = ["west", "east"]
}

resource "terraform_data" "route" {
  count            = length(module.net.table_ids)
  triggers_replace = module.net.table_ids[count.index]
}
