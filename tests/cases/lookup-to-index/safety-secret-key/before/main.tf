variable "tenant" {
  default   = "acme"
  sensitive = true
}

variable "tenants" {
  default   = ["acme", "other"]
  sensitive = true
}

variable "prices" {
  type    = map(number)
  default = { acme = 3 }
}

locals {
  plans = { acme = "gold", other = "free" }
}

resource "terraform_data" "direct" {
  input            = lookup(local.plans, var.tenant)
  triggers_replace = lookup(var.prices, var.tenant)
}

resource "terraform_data" "counted" {
  count = 2
  input = lookup(local.plans, var.tenants[count.index])
}

resource "terraform_data" "keyed" {
  for_each         = { other = var.tenant }
  input            = lookup(local.plans, each.value)
  triggers_replace = lookup(local.plans, each.key)
}

resource "terraform_data" "looped" {
  input = [for tenant in [var.tenant] : lookup(local.plans, tenant)]
}
