variable "rules" {
  default = [
    { port = 443, description = "web" },
    { protocol = "udp", port = 53, source = "10.0.0.0/8" },
  ]
}

resource "terraform_data" "rule" {
  count = length(var.rules)

  input = {
    protocol    = lookup(var.rules[count.index], "protocol", "tcp")
    port        = var.rules[count.index].port
    source      = try(var.rules[count.index].source, "all")
    description = lookup(var.rules[count.index], "description", null)
  }
}
