variable "first" {
  default = false
}

variable "second" {
  default = false
}

variable "passwords" {
  default   = ["s"]
  sensitive = true
}

resource "terraform_data" "first" {
  count = var.first ? 1 : 0
}

resource "terraform_data" "second" {
  count = var.second ? 1 : 0
  input = var.first ? coalesce(terraform_data.first[0].id, var.passwords[count.index]) : "plain"
}
