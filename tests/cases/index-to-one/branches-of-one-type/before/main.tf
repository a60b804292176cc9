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

resource "terraform_data" "text" {
  triggers_replace = var.on ? format("%s/*", terraform_data.s[0].id) : var.name
}

resource "terraform_data" "truth" {
  triggers_replace = var.on ? contains(var.names, terraform_data.s[0].id) : false
}

resource "terraform_data" "nested" {
  triggers_replace = var.on ? (var.name != "" ? terraform_data.s[0].id : "none") : var.name
}

output "null" {
  value = var.on ? jsonencode({ id = terraform_data.s[0].id }) : null
}

resource "terraform_data" "spare" {
  count = var.name == "old" ? 1 : 0
}

resource "terraform_data" "ids" {
  triggers_replace = var.on ? (var.name != "" ? terraform_data.s[0].id : terraform_data.spare[0].id) : terraform_data.text.id
}
