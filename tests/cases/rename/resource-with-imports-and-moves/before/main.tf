module "app" {
  source   = "./app"
  for_each = toset(["a"])
}

moved {
  from = terraform_data.box
  to   = module.app["a"].terraform_data.box[0]
}

import {
  for_each = toset([])
  to       = module.app[each.key].terraform_data.box[0]
  id       = each.key
}
