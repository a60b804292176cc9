resource "terraform_data" "web" {}

resource "terraform_data" "api" {}

output "ids" {
  value = [terraform_data.web.id, terraform_data.api.id]
}
