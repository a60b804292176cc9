resource "terraform_data" "a" {
  count = 2
}

resource "terraform_data" "b" {
  for_each = { for i, a in terraform_data.a : i => a }
  input    = each.value.id
}
