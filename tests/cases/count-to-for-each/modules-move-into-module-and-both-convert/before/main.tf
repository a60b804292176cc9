variable "names" {
  type    = list(string)
  default = ["b", "a"]
}

module "m" {
  source = "./m"
  count  = length(var.names)
  l      = [var.names[count.index], "z"]
}

moved {
  from = terraform_data.gone
  to   = module.m[0].terraform_data.x[1]
}
