variable "l" {}
module "n" {
  source = "../n"
  count  = length(var.l)
  l      = [var.l[count.index], "q"]
}

resource "terraform_data" "f" {
  count = length(local.fixed)
  input = local.fixed[count.index]
}

locals {
  fixed = ["y", "x"]
}

output "ids" {
  value = module.n[*].ids
}
