resource "terraform_data" "user" {
  for_each = { a = 1, b = 2 }
}
