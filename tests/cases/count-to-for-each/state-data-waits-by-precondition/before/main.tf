resource "terraform_data" "p" {
  input = "z"
}

data "terraform_remote_state" "net" {
  backend = "local"
  config  = { path = "net.json" }
  lifecycle {
    precondition {
      condition     = terraform_data.p.id != ""
      error_message = "No."
    }
  }
}

locals {
  l = [lower(data.terraform_remote_state.net.outputs.a), data.terraform_remote_state.net.outputs.b]
}

resource "terraform_data" "x" {
  count = length(local.l)
  input = local.l[count.index]
}
