variable "users" {
  type    = list(string)
  default = ["zoe", "adam"]
}

variable "roles" {
  type    = list(string)
  default = ["read", "write"]
}

variable "on" {
  default = true
}

resource "terraform_data" "user" {
  count            = length(var.users)
  triggers_replace = var.users[count.index]
}

resource "terraform_data" "grant" {
  count            = var.on ? length(var.roles) * length(var.users) : 0
  triggers_replace = [terraform_data.user[floor(count.index / length(var.roles))].id, element(var.roles, count.index)]
}

output "grants" {
  value = terraform_data.grant[*].id
}
