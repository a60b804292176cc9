module "groups" {
  source = "./groups"
}

resource "terraform_data" "rule" {
  count            = length(module.groups.ids)
  triggers_replace = module.groups.ids[count.index]
}

output "ids" {
  value = module.groups.ids
}
