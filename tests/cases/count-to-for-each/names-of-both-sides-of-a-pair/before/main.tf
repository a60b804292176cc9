resource "terraform_data" "a" {}

resource "terraform_data" "b" {}

variable "d" {
  type    = list(string)
  default = ["x", "y"]
}

locals {
  l = setproduct([terraform_data.a.id, terraform_data.b.id], var.d)
}

resource "terraform_data" "att" {
  count            = length(local.l)
  triggers_replace = [local.l[count.index][0], local.l[count.index][1]]
}
