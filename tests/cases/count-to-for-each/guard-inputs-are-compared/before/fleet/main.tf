variable "hosts" {
  type = list(object({ name = string, active = optional(bool, true), token = string, note = string }))
}

locals {
  active = [for host in var.hosts : host if host.active]
}

resource "terraform_data" "host" {
  count = length(local.active)
  input = local.active[count.index].name
}
