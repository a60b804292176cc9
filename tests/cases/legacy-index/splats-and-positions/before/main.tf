variable "zones" {
  type    = set(object({ name = string }))
  default = [{ name = "east" }, { name = "west" }]
}

module "child" {
  source = "./child"
  count  = 2
}

resource "terraform_data" "node" {
  count = 2
  input = { nics = [for n in range(count.index + 1) : { ip = "10.0.${count.index}.${n}" }] }
}

resource "terraform_data" "record" {
  count      = 2
  input      = [terraform_data.node.*.input.nics.0.ip[count.index], module.child.*.name[count.index]]
  depends_on = [terraform_data.node.0]

  lifecycle {
    ignore_changes = [input.0]
  }
}

output "all" {
  value = {
    ids     = terraform_data.node.*.id
    leader  = "is ${terraform_data.node.0.id}"
    zone    = var.zones.*.name[0]
    child   = module.child.*.name[0]
    caught  = try(terraform_data.node.*.input.nics.1.ip[1], "none")
    nested  = terraform_data.node[*].input.nics.*.ip
    stays   = terraform_data.node[*].input.nics.*.ip[0]
    address = "10.0.0.1 a.*.b a.0"
  }
}
