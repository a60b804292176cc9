resource "terraform_data" "box" {
  triggers_replace = 1
}
