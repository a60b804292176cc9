resource "terraform_data" "x" {
  for_each = toset([80, 443])
}
