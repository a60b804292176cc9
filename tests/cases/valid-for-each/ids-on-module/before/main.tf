resource "terraform_data" "p" {
  count = 2
}

module "m" {
  source   = "./m"
  for_each = toset(terraform_data.p[*].id)
  i        = each.key
}

output "o" {
  value = module.m
}
