variable "on" {
  type    = bool
  default = true
}

variable "names" {
  type    = list(string)
  default = ["b", "a"]
}

resource "terraform_data" "a" {
  for_each = var.on ? toset(var.names) : []
  input    = each.key
}

resource "terraform_data" "b" {
  for_each = var.on ? { for n in var.names : n => n } : {}
}

locals {
  s = toset(var.names)
}

resource "terraform_data" "c" {
  for_each = setsubtract(var.names, ["a"])
}

resource "terraform_data" "d" {
  for_each = var.on ? setunion(var.names, ["z"]) : ["q"]
}
