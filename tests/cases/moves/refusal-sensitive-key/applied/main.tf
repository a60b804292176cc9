variable "users" {
  type      = list(string)
  default   = ["s3cret"]
  sensitive = true
}

resource "terraform_data" "user" {
  count = length(var.users)
  input = var.users[count.index]
}
