variable "tenant" {
  type = string
}

locals {
  plans = { acme = "gold", other = "free" }
}

output "plans" {
  value = [lookup(local.plans, var.tenant), lookup(local.plans, "other")]
}
