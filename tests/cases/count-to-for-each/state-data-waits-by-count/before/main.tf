resource "terraform_data" "p" {
  count = 1
}

data "terraform_remote_state" "net" {
  backend = "local"
  config  = { path = "net.json" }
  count   = length(terraform_data.p)
}

locals {
  l = [lower(data.terraform_remote_state.net[0].outputs.a), "k"]
}

resource "terraform_data" "x" {
  count = length(local.l)
  input = local.l[count.index]
}
