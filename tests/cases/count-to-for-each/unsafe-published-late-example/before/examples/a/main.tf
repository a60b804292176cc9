resource "terraform_data" "p" {
}

module "m" {
  source = "../.."
  names  = [terraform_data.p.id]
}
