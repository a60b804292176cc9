data "terraform_remote_state" "net" {
  backend = "local"
  config  = { path = "net.json" }
}

resource "terraform_data" "x" {
  count = length(data.terraform_remote_state.net.outputs.l)
  input = tolist(data.terraform_remote_state.net.outputs.l)[count.index]
}

output "f" {
  value = terraform_data.x[0].id
}
