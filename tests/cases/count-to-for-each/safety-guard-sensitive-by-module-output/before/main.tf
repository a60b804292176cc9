variable "names" {
  type    = list(string)
  default = ["web", "api", "db"]
}

variable "s" {
  default   = "zz"
  sensitive = true
}

module "m" {
  source = "./m"
  s      = var.s
}

resource "terraform_data" "x" {
  count = module.m.on ? length(var.names) : 0
  input = var.names[count.index]
}
