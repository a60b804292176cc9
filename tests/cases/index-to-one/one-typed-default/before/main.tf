variable "on" {
  type    = bool
  default = false
}

variable "ttl" {
  type    = number
  default = 300
}

variable "ids" {
  type    = list(string)
  default = ["b", "a"]
}

resource "terraform_data" "a" {
  count = var.on ? 1 : 0
  input = ["x"]
}

resource "terraform_data" "user" {
  input = var.on ? tolist([terraform_data.a[0].id]) : []
}

resource "terraform_data" "user2" {
  input = var.on ? toset([terraform_data.a[0].id]) : var.ids
}

resource "terraform_data" "user3" {
  input = var.on ? compact([terraform_data.a[0].id]) : []
}
