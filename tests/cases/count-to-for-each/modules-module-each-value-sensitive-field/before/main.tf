variable "s" {
  default   = "zz"
  sensitive = true
}

module "t" {
  source   = "./m"
  for_each = { a = [var.s, "b"] }
  names    = each.value
}
