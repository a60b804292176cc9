variable "zones" {
  type = list(string)
}

variable "cidrs" {
  type = list(string)
}

resource "terraform_data" "subnet" {
  count            = length(var.cidrs)
  triggers_replace = [var.cidrs[count.index], var.zones[count.index]]
}

module "mounts" {
  source     = "./mounts"
  subnet_ids = terraform_data.subnet[*].id
}
