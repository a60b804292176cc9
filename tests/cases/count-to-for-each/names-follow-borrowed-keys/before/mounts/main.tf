variable "subnet_ids" {
  type = list(string)
}

resource "terraform_data" "mount" {
  count            = length(var.subnet_ids)
  triggers_replace = var.subnet_ids[count.index]
}
