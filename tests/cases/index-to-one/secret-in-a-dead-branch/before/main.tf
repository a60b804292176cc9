variable "on" {
  type    = bool
  default = false
}

resource "terraform_data" "x" {
  count = var.on ? 1 : 0
  input = "a"
}

variable "password" {
  type      = string
  default   = "p"
  sensitive = true
}

resource "terraform_data" "call" {
  input = var.on ? jsonencode({ id = terraform_data.x[0].id, password = var.password }) : ""
}

resource "terraform_data" "comparison" {
  input = var.on ? terraform_data.x[0].input == var.password : false
}

resource "terraform_data" "loop" {
  input = [for login in [{ key = var.password }] : var.on ? coalesce(terraform_data.x[0].id, login.key) : ""]
}

resource "terraform_data" "each" {
  for_each = { db = { key = var.password } }
  input    = var.on ? coalesce(terraform_data.x[0].id, each.value.key) : ""
}
