variable "admins" {
  default = ["zoe", "adam"]
}

variable "users" {
  default = ["mia"]
}

locals {
  everyone = concat(var.admins, var.users, ["root"])
}

resource "terraform_data" "viewer" {
  count            = length(var.users) + length(var.admins) + 1
  triggers_replace = element(local.everyone, count.index)
}

resource "terraform_data" "short" {
  count            = length(var.users) + 1
  triggers_replace = "same"
}
