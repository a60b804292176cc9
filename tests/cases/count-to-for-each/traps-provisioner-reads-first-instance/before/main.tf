variable "nodes" {
  default = ["leader", "worker"]
}

resource "terraform_data" "node" {
  count = length(var.nodes)
  input = var.nodes[count.index]
  provisioner "local-exec" {
    command = "echo join ${terraform_data.node[0].input}"
  }
}
