variable "names" {
  type    = list(string)
  default = ["y", "x"]
}

module "m" {
  source = "./m"
  count  = length(var.names)
  n      = var.names[count.index]
}

resource "terraform_data" "c" {
  count = length(module.m[0].users)
  input = module.m[0].users[count.index].name
}

resource "terraform_data" "d" {
  count = length(flatten(module.m[*].users))
  input = flatten(module.m[*].users)[count.index].name
}

output "o" {
  value = [terraform_data.c[*].id, terraform_data.d[*].id, terraform_data.d[1].id]
}
