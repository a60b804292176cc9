variable "users" {
  type = map(string)
}

resource "terraform_data" "user" {
  for_each = var.users
  input    = each.value
}
