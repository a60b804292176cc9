variable "hosts" {
  type    = list(string)
  default = ["web", "db"]
}

data "terraform_remote_state" "host" {
  count    = length(var.hosts)
  backend  = "local"
  config   = { path = "net.json" }
  defaults = { number = count.index }
}
