variable "hosts" {
  type    = list(string)
  default = ["web"]
}

module "fleet" {
  source = "../fleet"
  hosts  = var.hosts
}
