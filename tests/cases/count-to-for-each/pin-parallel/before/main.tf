variable "names" {
  type    = list(string)
  default = ["b", "a", "c"]
}

variable "cidrs" {
  type    = list(string)
  default = ["1", "2", "3"]
}

resource "terraform_data" "a" {
  count = length(var.names)
  input = [var.names[count.index], var.cidrs[count.index]]
}
