data "terraform_remote_state" "up" {
  backend  = "local"
  config   = { path = "${path.module}/upstream.json" }
  defaults = { items = [7, false] }
}

resource "terraform_data" "item" {
  for_each = { for i, item in data.terraform_remote_state.up.outputs.items : i => item }
  input    = [each.value, each.key]
}
