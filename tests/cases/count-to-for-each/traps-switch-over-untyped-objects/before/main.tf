variable "enabled" {
  default = true
}

locals {
  disks = [
    { name = "logs", size = 1 },
    { name = "data", size = 2 },
  ]
}

resource "terraform_data" "disk" {
  count = var.enabled ? length(local.disks) : 0
  input = local.disks[count.index].size
}
