locals {
  settings = ["web", false]
  first    = slice(local.settings, 0, 1)
}

resource "terraform_data" "setting" {
  count = length(local.first)
  input = local.first[count.index]
}
