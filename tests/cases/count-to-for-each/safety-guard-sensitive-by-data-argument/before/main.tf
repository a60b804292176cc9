variable "s" {
  default   = "zz"
  sensitive = true
}

variable "names" {
  type    = list(string)
  default = ["web", "api", "db"]
}

data "terraform_remote_state" "net" {
  backend = "local"
  config  = { path = "net.json" }
  defaults = { t = var.s }
}

resource "terraform_data" "x" {
  count = data.terraform_remote_state.net.defaults.t != "" ? length(var.names) : 0
  input = var.names[count.index]
}
