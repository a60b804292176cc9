variable "on" {
  type    = bool
  default = false
}

variable "names" {
  type    = list(string)
  default = ["web", "db"]
}

variable "name" {
  type    = string
  default = "old"
}

resource "terraform_data" "s" {
  count = var.on ? 1 : 0
  input = { port = 1, ids = ["a"], parts = [{ n = "x" }] }
}

resource "terraform_data" "nested" {
  triggers_replace = var.on ? (var.name != "" ? terraform_data.s[0].output : {}) : { host = "old", port = 5432 }
}

resource "terraform_data" "typed_null" {
  triggers_replace = { policy = var.on ? jsonencode({ id = terraform_data.s[0].id }) : null }
}

resource "terraform_data" "whole_null" {
  triggers_replace = var.on ? jsonencode({ id = terraform_data.s[0].id }) : null
}

resource "terraform_data" "filter" {
  triggers_replace = var.on ? [for name in var.names : name if name != terraform_data.s[0].id] : []
}

resource "terraform_data" "comparison" {
  triggers_replace = var.on ? merge({ a = "x" }, { on = terraform_data.s[0].id != null }) : { a = 1, on = false }
}

resource "terraform_data" "list_beside_text" {
  triggers_replace = var.on ? flatten([terraform_data.s[0].output.ids]) : ""
}

resource "terraform_data" "splat" {
  triggers_replace = var.on ? (terraform_data.s[0].output.parts)[*].n : ["a", 1]
}
