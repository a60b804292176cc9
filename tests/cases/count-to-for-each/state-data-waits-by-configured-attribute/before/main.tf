resource "terraform_data" "p" {
  input = "net.json"
}

data "terraform_remote_state" "net" {
  backend = "local"
  config  = { path = terraform_data.p.input }
}

locals {
  l = [lower(data.terraform_remote_state.net.outputs.a), data.terraform_remote_state.net.outputs.b]
}

resource "terraform_data" "x" {
  count = length(local.l)
  input = local.l[count.index]
}
