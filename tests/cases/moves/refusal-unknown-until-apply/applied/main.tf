resource "terraform_data" "user" {
  count = 1
}
