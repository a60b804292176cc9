resource "terraform_data" "x" {
  count = length(local.l)
  input = local.l[count.index]
}

resource "terraform_data" "y" {
  count = length(var.n)
  input = var.n[count.index]
}
