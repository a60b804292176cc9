module "one" {
  source = "./app"
}

module "counted" {
  source = "./app"
  count  = 2
}

module "keyed" {
  source   = "./app"
  for_each = toset(["addr", "b"])
}

locals {
  apps  = { for name, app in module.keyed : name => app if app.addr != "" }
  other = { addr = "not the output" }
}

resource "terraform_data" "record" {
  for_each   = local.apps
  input      = [each.value.addr, local.other.addr]
  depends_on = [module.one, module.one.addr]
}

output "all" {
  value = [
    module.one.addr,
    module.one["addr"],
    lookup(module.one, "addr", ""),
    module.counted[*].addr,
    module.counted.*.addr[1],
    element(module.counted, 0).addr,
    module.keyed.addr.addr,
    values(module.keyed)[*].addr,
    [for app in module.counted : [for app in [local.other] : app.addr]],
    length(module.counted),
  ]
}
