variable "hosts" {
  type    = list(string)
  default = ["b", "a"]
}

resource "terraform_data" "a" {
  count = length(var.hosts)
  input = var.hosts[count.index]
  connection {
    host = "node-${count.index}"
  }

  provisioner "local-exec" {
    when    = destroy
    command = "echo ${self.input}"
  }
}
