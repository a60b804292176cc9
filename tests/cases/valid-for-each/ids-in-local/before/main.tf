resource "terraform_data" "p" {
  for_each = toset(["a", "b"])
  input    = each.key
}

locals {
  ids = [for s in terraform_data.p : s.id]
}

resource "terraform_data" "x" {
  for_each = toset(local.ids)
  input    = { (each.key) = 1 }
}

output "o" {
  value = [for i in local.ids : terraform_data.x[i].id]
}
