variable "extra" {
  type    = list(string)
  default = ["x", "y"]
}

resource "terraform_data" "a" {}

resource "terraform_data" "b" {}

module "m" {
  source = "./m"
  ids    = [terraform_data.a.id, terraform_data.b.id]
}

module "n" {
  source = "./m"
  ids    = var.extra
}

output "o" {
  value = module.n.ids
}
