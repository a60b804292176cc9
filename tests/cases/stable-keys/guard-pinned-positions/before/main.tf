variable "hosts" {
  type    = list(string)
  default = ["web", "db"]
}

resource "terraform_data" "host" {
  for_each = toset(var.hosts)
  input    = index(var.hosts, each.key)
}
