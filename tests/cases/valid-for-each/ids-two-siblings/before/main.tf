resource "terraform_data" "p" {
  count = 2
}

resource "terraform_data" "x" {
  for_each = toset(terraform_data.p[*].id)
  input    = each.key
}

resource "terraform_data" "y" {
  for_each = toset(terraform_data.p[*].id)
  input    = terraform_data.x[each.key].id
}

output "o" {
  value = terraform_data.y
}
