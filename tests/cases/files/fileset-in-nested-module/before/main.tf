module "t" {
  source = "./m"
}
