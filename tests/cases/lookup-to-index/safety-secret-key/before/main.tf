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

variable "on" {
  default = false
}

locals {
  chosen = var.on ? { tenant = var.tenant } : {}
}

resource "terraform_data" "off_and_keyed" {
  for_each = var.on ? { a = { tenant = var.tenant } } : {}
  input    = lookup(local.plans, each.value.tenant)
}

resource "terraform_data" "off_and_counted" {
  count            = var.on ? 1 : 0
  input            = lookup(local.plans, var.tenants[count.index + 1])
  triggers_replace = lookup(local.plans, local.chosen.tenant)
}

resource "terraform_data" "itself" {
  input            = var.tenant
  triggers_replace = lookup(local.plans, core::sensitive("acme"))

  provisioner "local-exec" {
    command = "true ${lookup(local.plans, self.input)}"
  }
}
