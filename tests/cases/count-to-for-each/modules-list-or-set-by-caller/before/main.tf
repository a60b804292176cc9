module "l" {
  source = "./m"
  v      = ["b", "a"]
}

module "s" {
  source = "./m"
  v      = toset(["d", "c"])
}

output "o" {
  value = [module.l.ids, module.s.ids]
}
