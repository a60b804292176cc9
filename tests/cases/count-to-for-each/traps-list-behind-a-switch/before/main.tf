variable "on" {
  type    = bool
  default = true
}

module "m" {
  source = "./m"
  count  = var.on ? 1 : 0
}

resource "terraform_data" "c" {
  count = var.on ? length(module.m[0].users) : 0
  input = module.m[0].users[count.index].name
}
