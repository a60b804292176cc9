module "m" {
  source = "./m"
  n      = ["a", "b"]
}
