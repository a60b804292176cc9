locals {
  f = tolist(fileset(path.module, "p/**/*.{json,txt}"))
  g = [for f in local.f : "${path.module}/${f}"]
  h = split("\n", trimspace(file("top.txt")))
}

resource "terraform_data" "x" {
  count = length(local.f)
  input = file("${path.module}/${local.f[count.index]}")
}

resource "terraform_data" "y" {
  count = length(local.h)
  input = local.h[count.index]
}

resource "terraform_data" "z" {
  count = length(local.g)
  input = local.g[count.index]
}
