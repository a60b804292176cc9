variable "on" {
  type    = bool
  default = true
}

module "m" {
  source = "./m"
  count  = var.on ? 1 : 0
}

resource "terraform_data" "c" {
  count = var.on ? length(module.m[0].names) : 0
  input = module.m[0].names[count.index]
}

resource "terraform_data" "d" {
  count = var.on ? length(module.m[0].names) : 0
  input = [element(module.m[0].names, count.index), count.index]
}

output "o" {
  value = [terraform_data.c[*].id, try(terraform_data.d[0].id, null)]
}
