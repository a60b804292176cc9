variable "names" {
  type    = list(string)
  default = ["web", "api", "db"]
}

module "m" {
  source = "./m"
  count  = length(var.names)
  n      = var.names[count.index]
}
