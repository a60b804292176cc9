module "m" {
  source = "./m"

}

resource "terraform_data" "att" {
  count            = length(module.m.ids)
  triggers_replace = module.m.ids[count.index]
}
