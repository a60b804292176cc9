variable "ids" {
  type    = list(string)
  default = []
}

module "firewall" {
  source      = "../firewall"
  group_ids   = var.ids
  group_count = length(var.ids)
}
