locals {
  teams = ["red", "blue"]
}

module "team" {
  source   = "./users"
  for_each = toset(local.teams)
  users    = [each.value, "all"]
}
