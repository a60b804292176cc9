module "u" {
  source = "../n"
}
