variable "zones" {
  type = set(string)
}

resource "terraform_data" "subnet" {
  for_each = var.zones
  input    = each.key
}

output "subnets" {
  value = { for zone, subnet in terraform_data.subnet : zone => subnet.id }
}
