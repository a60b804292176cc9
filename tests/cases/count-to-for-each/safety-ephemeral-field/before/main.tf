variable "t" {
  default   = "zz"
  ephemeral = true
}

locals {
  l = [{ name = "a", t = var.t }, { name = "b", t = var.t }]
}

resource "terraform_data" "x" {
  count = length(local.l)
  input = local.l[count.index].name
}
