variable "names" {
  type    = list(string)
  default = ["b", "a"]
}

variable "on" {
  type    = bool
  default = true
}

module "m" {
  source = "./m"
  count  = var.on ? length(var.names) : 0
  n      = var.names[count.index]
}

resource "terraform_data" "a" {
  count = length(module.m)
  input = module.m[count.index].s
}

output "o" {
  value = module.m[*].n
}

output "p" {
  value = module.m[0].n
}

output "q" {
  value = flatten(module.m.*.l)
}
