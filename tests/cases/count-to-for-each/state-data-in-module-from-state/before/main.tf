variable "names" {
  type    = list(string)
  default = ["web", "api", "db"]
}

module "t" {
  source = "./m"
  count  = length(var.names)
  name   = var.names[count.index]
}
