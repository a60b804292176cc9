variable "on" {
  type    = bool
  default = true
}

module "m" {
  source = "./m"
  count  = var.on ? 1 : 0
}

locals {
  db = module.m[0].db
}

output "o1" {
  value = local.db.user
}
