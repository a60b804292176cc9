variable "on" {
  type    = bool
  default = false
}

module "host" {
  source = "./host"
  count  = var.on ? 1 : 0
  host   = "web"
}

output "size" {
  value = var.on ? module.host[0].name : 5
}

output "label" {
  value = var.on ? module.host[0].name : "none"
}
