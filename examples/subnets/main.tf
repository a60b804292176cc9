locals {
  subnets = [
    { name = "web", cidr = "10.0.1.0/24" },
    { name = "db", cidr = "10.0.2.0/24" },
  ]
}

resource "terraform_data" "subnet" {
  count = length(local.subnets)
  input = local.subnets[count.index].cidr
}

output "ids" {
  value = terraform_data.subnet[*].id
}
