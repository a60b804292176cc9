variable "on" {
  type    = bool
  default = true
}

variable "m" {
  default = { b = 1, a = "x" }
}

resource "terraform_data" "a" {
  for_each = var.m
  input    = each.value
}

module "m" {
  source   = "./m"
  for_each = var.m
  v        = each.value
}

resource "terraform_data" "b" {
  count = var.on ? length(terraform_data.a) : 0
  input = values(terraform_data.a)[count.index].output
}

resource "terraform_data" "c" {
  count = var.on ? length(module.m) : 0
  input = element(values(module.m)[*].v, count.index)
}
