variable "zones" {
  type = list(string)
}

# tfcodemod:ignore
resource "terraform_data" "table" {
  count            = length(var.zones)
  triggers_replace = var.zones[count.index]
}

output "table_ids" {
  value = terraform_data.table[*].id
}
