module "m" {
  source = "./m"
  n      = null
  c      = { a = null }
}
