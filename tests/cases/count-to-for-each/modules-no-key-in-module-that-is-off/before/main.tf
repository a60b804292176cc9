module "child" {
  source = "./child"
  count  = 0
  hosts  = [{ name = "a" }, { name = "b" }]
}
