locals {
  teams = ["red", "blue"]
}

module "team" {
  source = "./users"
  count  = length(local.teams)
  users  = [local.teams[count.index], "all"]
}
