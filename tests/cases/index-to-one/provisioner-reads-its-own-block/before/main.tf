variable "on" {
  default = true
}

resource "terraform_data" "node" {
  count = var.on ? 1 : 0

  provisioner "local-exec" {
    command = "echo ${terraform_data.node[0].id}"
  }
}
