variable "wide" {
  type = bool
}

locals {
  table = { prod = ["west", "east", "north"], test = ["west", "east"] }
  zones = var.wide ? lookup(local.table, terraform.workspace, ["west"]) : ["west"]
}

resource "terraform_data" "address" {
  count            = length(local.zones)
  triggers_replace = local.zones[count.index]
}
