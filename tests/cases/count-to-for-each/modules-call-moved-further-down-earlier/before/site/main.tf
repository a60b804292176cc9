variable "hosts" {
}

module "zone" {
  source   = "../zone"
  for_each = toset(["b"])
  hosts    = var.hosts
}

moved {
  from = module.zone[0]
  to   = module.zone["b"]
}
