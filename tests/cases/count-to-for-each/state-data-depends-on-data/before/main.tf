data "terraform_remote_state" "one" {
  backend = "local"
  config  = { path = "net.json" }
}

data "terraform_remote_state" "net" {
  backend = "local"
  config  = { path = "net.json" }
  
  depends_on = [data.terraform_remote_state.one]
}

resource "terraform_data" "x" {
  count = length(data.terraform_remote_state.net.outputs.l)
  input = data.terraform_remote_state.net.outputs.l[count.index]
}
