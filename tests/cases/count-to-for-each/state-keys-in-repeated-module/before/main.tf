variable "teams" {
  type = map(list(string))
}

module "t" {
  source   = "./m"
  for_each = var.teams
  names    = each.value
}
