variable "table_ids" {
  type = list(string)
}

resource "terraform_data" "route" {
  count            = length(var.table_ids)
  triggers_replace = var.table_ids[count.index]
}
