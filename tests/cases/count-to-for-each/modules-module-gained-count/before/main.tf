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
  from = module.m
  to   = module.m[0]
}
