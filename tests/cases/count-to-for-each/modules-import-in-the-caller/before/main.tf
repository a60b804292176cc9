module "team" {
  source = "./team"
  users  = ["kim", "ada"]
}

import {
  to = module.team.terraform_data.user[1]
  id = "existing-ada"
}
