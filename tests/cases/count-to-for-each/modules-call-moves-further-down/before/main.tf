module "site" {
  source = "./site"
  hosts  = ["web", "db", "api"]
}
