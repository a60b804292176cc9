resource "terraform_data" "web" {}

resource "terraform_data" "api" {}

resource "terraform_data" "rule" {
  for_each         = [terraform_data.web.id, terraform_data.api.id]
  triggers_replace = each.value
}
