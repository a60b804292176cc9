variable "on" {
  type    = bool
  default = false
}

variable "ids" {
  type    = list(string)
  default = ["a"]
}

resource "terraform_data" "a" {
  count = var.on ? 1 : 0
}

output "ids" {
  value = var.on ? concat(var.ids, [terraform_data.a[0].id]) : []
}

output "port" {
  value = var.on ? tostring(terraform_data.a[0].id) : 0
}
