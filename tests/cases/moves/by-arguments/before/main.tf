resource "terraform_data" "user" {
  for_each = { a = "ada", k = "kim" }
  input    = each.value
}
