module "on" {
  source = "./m"
  users  = [{ name = "b" }, { name = "a" }]
}

module "off" {
  source = "./m"
}

output "o" {
  value = [module.on.ids, module.off.ids, module.off.first, module.on.first]
}
