module "m" {
  n = ["b", "a"]
}
