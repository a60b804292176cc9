module "team" {
  source = "../users"
}
