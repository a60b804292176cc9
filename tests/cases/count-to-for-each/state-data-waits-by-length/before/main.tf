resource "terraform_data" "p" {
  count = 1
}

locals {
  n = length(terraform_data.p)
  l = [lower(data.terraform_remote_state.net.outputs.a), "k"]
}

data "terraform_remote_state" "net" {
  backend = "local"
  config  = { path = "net.json" }
  defaults = { n = length(terraform_data.p) }
}

resource "terraform_data" "x" {
  count = length(local.l)
  input = local.l[count.index]
}
