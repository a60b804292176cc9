locals {
  names = ["web", "app", "db"]
}

resource "terraform_data" "subnet" {
  count = length(local.names)
  input = local.names[count.index]
}

resource "terraform_data" "nic" {
  for_each = toset(terraform_data.subnet[*].id)
  input    = [each.key, each.value]
}

resource "terraform_data" "route" {
  for_each = { for subnet in terraform_data.subnet : subnet.id => subnet.input }
  input    = [each.key, each.value]
}

output "nics" {
  value = values(terraform_data.nic)[*].id
}

output "first_route" {
  value = terraform_data.route[terraform_data.subnet[0].id].id
}
