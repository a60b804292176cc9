resource "terraform_data" "r" {
  input = { user = "u", pw = sensitive("p") }
}

output "db" {
  value = terraform_data.r.input
}
