variable "group_ids" {
  type = list(string)
}

resource "terraform_data" "rule" {
  count            = length(var.group_ids)
  triggers_replace = var.group_ids[count.index]
}

output "groups" {
  value = var.group_ids
}

output "first" {
  value = var.group_ids[0]
}
