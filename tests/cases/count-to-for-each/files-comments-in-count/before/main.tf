variable "names" {
  type    = list(string)
  default = ["b", "a"]
}

variable "on" {
  type    = bool
  default = true
}

resource "terraform_data" "a" {
  count = (
    var.on              # only in production
    ? length(var.names) # one each
    : 0
  )
  input = element(
    var.names, # the names
    count.index
  )
}
