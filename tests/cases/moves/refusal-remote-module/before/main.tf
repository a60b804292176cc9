module "team" {
  source = "git::https://example.com/users.git?ref=v2"
  users  = ["kim", "ada"]
}
