variable "anything" {
  type    = any
  default = ["first"]
}

locals {
  key   = "0"
  sizes = { db = "s" }
}

output "all" {
  value = [
    try(lookup(var.anything, local.key), "none"),
    try(lookup(var.anything, "name"), "none"),
    try(lookup(local.sizes, local.key), "none"),
    true ? 1 : lookup(["a"], 0),
  ]
}
