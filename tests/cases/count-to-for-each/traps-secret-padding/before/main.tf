variable "pw" {
  default   = ["x"]
  sensitive = true
  type      = list(string)
}

variable "names" {
  type    = list(string)
  default = ["web", "db", "app"]
}

resource "terraform_data" "a" {
  count = length(var.names)
  input = element(concat(var.names, var.pw), count.index)
}
