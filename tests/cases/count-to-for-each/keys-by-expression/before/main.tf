variable "zones" {
  type    = list(string)
  default = ["a", "b"]
}

module "disks" {
  source = "./disks"
  hosts  = [{ name = "Web", size = 1 }, { name = "DB", size = 2 }]
  zones  = var.zones
}

output "ids" {
  value = module.disks.ids
}
