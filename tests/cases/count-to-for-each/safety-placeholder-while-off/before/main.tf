module "some" {
  source = "./m"
  users  = ["ann", "bob"]
}

module "none" {
  source = "./m"

}
