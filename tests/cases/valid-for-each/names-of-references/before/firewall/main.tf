variable "group_ids" {
  type = set(string)
}

resource "terraform_data" "rule" {
  for_each         = var.group_ids
  triggers_replace = each.value
}
