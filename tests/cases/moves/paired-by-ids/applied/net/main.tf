variable "zones" {
  type = list(string)
}

resource "terraform_data" "subnet" {
  count = length(var.zones)
  input = var.zones[count.index]
}

output "subnets" {
  value = terraform_data.subnet[*].id
}
