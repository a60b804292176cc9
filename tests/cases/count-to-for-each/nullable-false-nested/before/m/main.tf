variable "n" {
  default  = ["b", "a"]
  nullable = false
}

variable "c" {
  type = object({ a = optional(object({ l = optional(list(string), ["z", "y"]) }), {}) })
}

resource "terraform_data" "x" {
  count = length(var.n)
  input = var.n[count.index]
}

resource "terraform_data" "y" {
  count = length(var.c.a.l)
  input = var.c.a.l[count.index]
}
