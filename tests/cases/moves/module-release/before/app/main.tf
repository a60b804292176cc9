module "team" {
  source = "../users"
  users  = ["kim", "ada"]
}
