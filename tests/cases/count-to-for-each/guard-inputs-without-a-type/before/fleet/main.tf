variable "hosts" {
  type = list(object({ name = string, active = optional(bool, true) }))
}

variable "login" {
  type      = string
  default   = ""
  sensitive = true
}

locals {
  active = [for host in var.hosts : host.name if host.active]
}

resource "terraform_data" "host" {
  count = length(local.active)
  input = local.active[count.index]
}
