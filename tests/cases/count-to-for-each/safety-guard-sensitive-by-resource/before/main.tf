variable "names" {
  type    = list(string)
  default = ["web", "api", "db"]
}

variable "s" {
  default   = "zz"
  sensitive = true
}

resource "terraform_data" "p" {
  input = var.s
}

resource "terraform_data" "x" {
  count = terraform_data.p.input != "" ? length(var.names) : 0
  input = var.names[count.index]
}
