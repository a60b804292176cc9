locals {
  zones = ["west", "east"]
}

resource "terraform_data" "subnet" {
  for_each = { for i, zone in local.zones : i => zone }
  input    = each.value
}

locals {
  subnet_ids = [for key, subnet in terraform_data.subnet : subnet.id]
}

resource "terraform_data" "route" {
  count            = length(local.subnet_ids)
  triggers_replace = local.subnet_ids[count.index]
}
