data "terraform_remote_state" "web" {
  backend = "local"
  config  = { path = "web.json" }
}

locals {
  ids = distinct([data.terraform_remote_state.web.outputs.a, data.terraform_remote_state.web.outputs.b])
}

resource "terraform_data" "grant" {
  count            = length(local.ids)
  triggers_replace = local.ids[count.index]
}
