module "tagged" {
  source = "./m"
  tags   = { env = "prod", team = "web" }
}

module "plain" {
  source = "./m"

}
