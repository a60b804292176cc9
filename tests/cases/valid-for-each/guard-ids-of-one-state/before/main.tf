resource "terraform_data" "host" {
  for_each = toset(["web", "db"])
}

resource "terraform_data" "alarm" {
  for_each = toset(values(terraform_data.host)[*].id)
  input    = each.value
}
