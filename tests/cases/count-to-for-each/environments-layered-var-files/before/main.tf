variable "names" {
  type    = list(string)
  default = ["a"]
}
variable "big" {
 type=bool
 default=false
}
locals { all = var.big ? var.names : ["a"] }
resource "terraform_data" "u" {
  count = length(local.all)
  input = local.all[count.index]
}
