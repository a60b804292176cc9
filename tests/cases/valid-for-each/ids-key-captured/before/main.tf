resource "terraform_data" "p" {
  count = 2
}

locals {
  key = 1
}

resource "terraform_data" "x" {
  for_each = { for s in terraform_data.p : s.id => [for key in [1] : "${key}${s.id}"] }
  input    = each.value
}

output "o" {
  value = { for key, p in { a = 0 } : key => terraform_data.x[terraform_data.p[p].id].id }
}
