variable "s" {
  default   = "zz"
  sensitive = true
}

module "t" {
  source = "./m"
  on     = var.s != ""
}
