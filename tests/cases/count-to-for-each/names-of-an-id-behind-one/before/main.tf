variable "on" {
  type    = bool
  default = false
}

variable "extra" {
  type    = list(string)
  default = ["x"]
}

resource "terraform_data" "a" {
  count            = var.on ? 1 : 0
  triggers_replace = "a"
}

locals {
  ids = concat(var.extra, var.on ? [one(terraform_data.a[*].id)] : [])
}

resource "terraform_data" "att" {
  count            = length(local.ids)
  triggers_replace = local.ids[count.index]
}
