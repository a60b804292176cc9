module "m" {
  source = "./m"
  l      = ["a", "b"]
}

module "n" {
  source = "./m"
  l      = {}
}
