variable "users" {
  type    = list(string)
  default = ["kim", "ada"]
}

resource "terraform_data" "user" {
  for_each = toset(var.users)
  input    = each.value
}
