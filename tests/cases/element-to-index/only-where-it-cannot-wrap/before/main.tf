variable "subnets" {
  default = 2
}

variable "servers" {
  default = 2
}

variable "on" {
  default = true
}

module "child" {
  source = "./child"
  count  = var.subnets
}

resource "terraform_data" "subnet" {
  count = var.subnets
  input = element(module.child.*.name, count.index)
}

resource "terraform_data" "gateway" {
  count = var.on ? 1 : 0
  input = element(terraform_data.subnet[*].id, count.index)
}

resource "terraform_data" "route" {
  count = var.on ? length(terraform_data.subnet) : 0
  input = element(terraform_data.subnet.*.id, count.index)
}

resource "terraform_data" "server" {
  count = var.servers
  input = [element(terraform_data.subnet[*].id, count.index), element(terraform_data.subnet[*].id, count.index + 1)]
}

output "all" {
  value = {
    first   = element(terraform_data.subnet[*].id, 0)
    third   = element(terraform_data.subnet[*].id, 2)
    gateway = element(concat(terraform_data.gateway.*.id, [""]), 0)
    child   = element(module.child[*].name, 0)
  }
}
