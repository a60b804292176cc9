locals {
  zones = ["west", "east"]
}

resource "terraform_data" "subnet" {
  count = 2
  input = local.zones[count.index]
}

resource "terraform_data" "route" {
  count            = 2
  triggers_replace = [local.zones[count.index], terraform_data.subnet[0].id]
}
