variable "hosts" {
  type    = list(object({ name = string, active = optional(bool), note = string }))
  default = [{ name = "web", note = "front" }, { name = "db", note = "back" }]
}

variable "token" {
  type      = string
  default   = "hush"
  sensitive = true
}

module "fleet" {
  source = "./fleet"
  hosts  = [for host in var.hosts : merge(host, { token = var.token })]
}
