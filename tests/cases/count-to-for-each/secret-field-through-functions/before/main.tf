resource "terraform_data" "net" {
  input = "x"
}

variable "pw" {
  default   = "s3"
  sensitive = true
}

locals {
  on         = true
  raw        = [{ name = "b", v = var.pw }, { name = "a", v = var.pw }]
  l_lookup   = [for u in local.raw : { name = lookup(u, "name", "d") }]
  l_try      = [for u in local.raw : try(u, null)]
  l_tryname  = [for u in local.raw : { name = try(u.name, "d"), v = u.v }]
  l_merge    = [for u in local.raw : merge({ z = 1 }, u)]
  l_concat   = concat(local.raw, [])
  l_flatten  = flatten([local.raw])
  l_slice    = slice(local.raw, 0, 2)
  l_reverse  = reverse(local.raw)
  l_cl       = coalescelist(local.raw, [])
  l_tolist   = tolist(local.raw)
  l_tomap    = [for u in local.raw : tomap(u)]
  l_el       = [for i in [0, 1] : element(local.raw, i)]
  l_values   = values({ for u in local.raw : u.name => u })
  l_zip      = [for u in local.raw : zipmap(keys(u), values(u))]
  l_coalesce = [for u in local.raw : coalesce(u, null)]
  l_cond     = local.on ? local.raw : []
  l_one      = [for u in local.raw : one([u])]
  l_chunk    = chunklist(local.raw, 2)[0]
  l_prod     = [for p in setproduct(local.raw, ["k"]) : p[0]]
  l_json     = [for u in local.raw : jsondecode(jsonencode(u))]
  l_eq       = [for u in local.raw : { name = u == null ? "n" : u.name }]
  l_can      = [for u in local.raw : { name = can(u.v) ? u.name : "n" }]
  l_contains = [for u in local.raw : { name = contains(keys(u), "name") ? u.name : "n" }]
  l_len      = [for u in local.raw : { name = length(u) > 1 ? u.name : "n" }]
}

resource "terraform_data" "lookup" {
  count = length(local.l_lookup)
  input = local.l_lookup[count.index].name
}

resource "terraform_data" "try" {
  count = length(local.l_try)
  input = local.l_try[count.index].name
}

resource "terraform_data" "tryname" {
  count = length(local.l_tryname)
  input = local.l_tryname[count.index].name
}

resource "terraform_data" "merge" {
  count = length(local.l_merge)
  input = local.l_merge[count.index].name
}

resource "terraform_data" "concat" {
  count = length(local.l_concat)
  input = local.l_concat[count.index].name
}

resource "terraform_data" "flatten" {
  count = length(local.l_flatten)
  input = local.l_flatten[count.index].name
}

resource "terraform_data" "slice" {
  count = length(local.l_slice)
  input = local.l_slice[count.index].name
}

resource "terraform_data" "reverse" {
  count = length(local.l_reverse)
  input = local.l_reverse[count.index].name
}

resource "terraform_data" "cl" {
  count = length(local.l_cl)
  input = local.l_cl[count.index].name
}

resource "terraform_data" "tolist" {
  count = length(local.l_tolist)
  input = local.l_tolist[count.index].name
}

resource "terraform_data" "tomap" {
  count = length(local.l_tomap)
  input = local.l_tomap[count.index].name
}

resource "terraform_data" "el" {
  count = length(local.l_el)
  input = local.l_el[count.index].name
}

resource "terraform_data" "values" {
  count = length(local.l_values)
  input = local.l_values[count.index].name
}

resource "terraform_data" "zip" {
  count = length(local.l_zip)
  input = local.l_zip[count.index].name
}

resource "terraform_data" "coalesce" {
  count = length(local.l_coalesce)
  input = local.l_coalesce[count.index].name
}

resource "terraform_data" "cond" {
  count = length(local.l_cond)
  input = local.l_cond[count.index].name
}

resource "terraform_data" "one" {
  count = length(local.l_one)
  input = local.l_one[count.index].name
}

resource "terraform_data" "chunk" {
  count = length(local.l_chunk)
  input = local.l_chunk[count.index].name
}

resource "terraform_data" "prod" {
  count = length(local.l_prod)
  input = local.l_prod[count.index].name
}

resource "terraform_data" "json" {
  count = length(local.l_json)
  input = local.l_json[count.index].name
}

resource "terraform_data" "eq" {
  count = length(local.l_eq)
  input = local.l_eq[count.index].name
}

resource "terraform_data" "can" {
  count = length(local.l_can)
  input = local.l_can[count.index].name
}

resource "terraform_data" "contains" {
  count = length(local.l_contains)
  input = local.l_contains[count.index].name
}

resource "terraform_data" "len" {
  count = length(local.l_len)
  input = local.l_len[count.index].name
}
