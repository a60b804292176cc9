locals {
  l = ["e\u0301", "b"]
}

resource "terraform_data" "x" {
  count = length(local.l)
  input = local.l[count.index]
}
