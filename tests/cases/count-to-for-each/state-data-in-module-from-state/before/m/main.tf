variable "name" {
}

data "terraform_remote_state" "net" {
  backend = "local"
  config  = { path = "net.json" }
}

resource "terraform_data" "x" {
  count = length(data.terraform_remote_state.net.outputs.l)
  input = data.terraform_remote_state.net.outputs.l[count.index]
}
