variable "u" {
  type    = any
  default = ["a", "b"]
}

variable "p" {
  type    = any
  default = [{ name = "h", port = 80 }, { name = "s", port = 443 }]
}

resource "terraform_data" "att" {
  count            = length(var.u) * length(var.p)
  triggers_replace = [var.u[floor(count.index / length(var.p))], var.p[count.index % length(var.p)].port]
}
