variable "users" {
  type      = list(string)
  default   = ["s3cret"]
  sensitive = true
}

resource "terraform_data" "user" {
  for_each = toset(var.users)
  input    = each.value
}
