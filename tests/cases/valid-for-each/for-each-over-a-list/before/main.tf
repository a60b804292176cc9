variable "zones" {
  type    = list(string)
  default = ["b", "a"]
}

locals {
  disks = [{ name = "logs", gb = 10 }, { name = "data", gb = 50 }]
}

resource "terraform_data" "zone" {
  for_each = var.zones
  input    = each.value
}

resource "terraform_data" "disk" {
  for_each = local.disks
  input    = [each.value.name, local.disks[each.key].gb]
}

resource "terraform_data" "backup" {
  for_each = values(terraform_data.zone)[*].id
  input    = each.value
}
