variable "on" {
  type    = bool
  default = false
}

resource "terraform_data" "a" {
  count = var.on ? 1 : 0
  input = { x = "1" }
}

output "o1" {
  value = var.on ? merge(terraform_data.a[0].output, { k = "v" }) : { k = "v", l = ["a"] }
}
