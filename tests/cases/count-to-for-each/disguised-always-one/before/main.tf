locals {
  zones  = ["west", "east"]
  single = true
}

resource "terraform_data" "table" {
  count            = local.single ? 1 : length(local.zones)
  triggers_replace = local.single ? "all" : local.zones[count.index]
}
