locals {
  sites = ["south", "north"]
}

module "site" {
  source = "./site"
  count  = length(local.sites)
}

moved {
  from = terraform_data.gone
  to   = module.site[0].terraform_data.tier[1]
}
