variable "hosts" {
}

module "host" {
  source = "../host"
  count  = length(var.hosts)
}

resource "terraform_data" "disk" {
  count = length(var.hosts)
  input = var.hosts[count.index]
}
