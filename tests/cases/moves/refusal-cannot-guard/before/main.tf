variable "hosts" {
  type    = list(string)
  default = ["web", "db"]
}

module "fleet" {
  source = "./fleet"
  hosts  = var.hosts
}

output "all" {
  value = module.fleet
}
