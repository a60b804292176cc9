module "a" {
  source = "./users"
  n      = 2
  users  = ["zoe", "adam"]
}

module "b" {
  source = "./users"
  n      = 1
  users  = ["zoe", "adam"]
}
