variable "tokens" {
  default   = ["a"]
  sensitive = true
}

locals {
  records = [{ name = "www" }, { name = "www" }]
}

resource "terraform_data" "copy" {
  count = 2
}

resource "terraform_data" "repeated" {
  for_each = { for record in local.records : record.name => record }
}

resource "terraform_data" "secret" {
  for_each = toset(var.tokens)
}

resource "terraform_data" "positional" {
  for_each = { for i, record in local.records : "${record.name}-${i}" => record }
}

resource "terraform_data" "late" {
  for_each = toset([lower(terraform_data.copy[0].id)])
}

resource "terraform_data" "ids" {
  for_each = toset(terraform_data.copy[*].id)
}
