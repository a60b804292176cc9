locals {
  attribute = "input"
}

resource "terraform_data" "one" {
  input = { size = "s" }
}

resource "terraform_data" "many" {
  for_each = toset(["a", "b"])
  input    = each.key
}

module "child" {
  source = "./child"
}

output "all" {
  value = [
    lookup(terraform_data.one, "output"),
    lookup(terraform_data.many["a"], "output"),
    lookup(terraform_data.many, "b").input,
    lookup(terraform_data.one.output, "size"),
    lookup(terraform_data.one, local.attribute),
    try(lookup(terraform_data.one, "missing"), "none"),
    lookup(module.child, "name"),
    lookup(lookup(terraform_data.many, "a"), "id"),
    lookup(terraform_data.many, "a")["id"],
    try(lookup(terraform_data.many, "a").missing, "none"),
    false ? lookup(terraform_data.one, "missing") : "none",
  ]
}
