variable "site" {
}

variable "on" {
  type    = bool
  default = false
}

module "fleet" {
  source = "./fleet"
  count  = var.on ? 1 : 0
  hosts  = var.site.hosts
  login  = var.site.login
}
