resource "terraform_data" "public" {}

resource "terraform_data" "private" {}

output "public" {
  value = terraform_data.public.id
}

output "private" {
  value = terraform_data.private.id
}
