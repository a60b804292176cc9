variable "sites" {
  type    = map(object({ hosts = list(string), note = optional(string) }))
  default = { east = { hosts = ["web", "db"] }, west = { hosts = ["api"] } }
}

module "fleet" {
  source   = "./fleet"
  for_each = var.sites
  hosts    = each.value.hosts
}
