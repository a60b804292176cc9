variable "z" {
  type    = list(string)
  default = ["a", "b"]
}

variable "m" {
  type    = map(string)
  default = { k = "v" }
}

resource "terraform_data" "f" {
  for_each         = var.m
  triggers_replace = each.key
}

module "net" {
  source = "./net"
  z      = var.z
}

locals {
  x = concat(module.net.ids, [for k, f in terraform_data.f : f.id if k != "q"])
}

resource "terraform_data" "p" {
  count            = length(local.x)
  triggers_replace = local.x[count.index]
}

resource "terraform_data" "q" {
  count            = length(module.net.ids)
  triggers_replace = module.net.ids[count.index]
}

output "o" {
  value = [terraform_data.p[*].id, terraform_data.q[*].id]
}
