variable "ids" {
  type = list(string)
}

resource "terraform_data" "att" {
  count            = length(var.ids)
  triggers_replace = var.ids[count.index]
}
