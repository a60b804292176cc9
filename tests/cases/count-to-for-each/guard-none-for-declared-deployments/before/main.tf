variable "hosts" {
  type    = list(string)
  default = ["web", "db"]
}

resource "terraform_data" "host" {
  count = length(var.hosts)
  input = var.hosts[count.index]
}
