variable "z" {
  type    = list(string)
  default = ["a", "b"]
}

# tfcodemod:ignore
resource "terraform_data" "s" {
  for_each         = { for i, z in var.z : "n${i}" => z }
  triggers_replace = each.value
}

module "m" {
  source = "./m"
  ids    = values(terraform_data.s)[*].id
}
