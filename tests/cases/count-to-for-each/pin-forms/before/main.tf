variable "names" {
  type    = list(string)
  default = ["null", "a b", "true", "x-y", "if"]
}

variable "azs" {
  type    = list(string)
  default = ["1", "2"]
}
/*
 * The nodes.
 */
resource "terraform_data" "a" {
  count = length(var.names)
  input = [var.names[count.index], element(var.azs, count.index), count.index == length(var.names) - 1, slice(var.names, 0, count.index)]
}

resource "terraform_data" "b" {
  for_each = { for i, n in var.names : i => n }
  input    = "${each.key}-x"
}
