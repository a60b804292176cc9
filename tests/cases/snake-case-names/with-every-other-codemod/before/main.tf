variable "users" {
  type    = list(string)
  default = ["kim", "ada"]
}

module "Staff" {
  source = "./staff"
  users  = "${var.users}"
}

resource "terraform_data" "audit-log" {
  count      = "${length(var.users)}"
  input      = "${element(module.Staff.ids, count.index)}"
  depends_on = ["module.Staff"]
}

resource "terraform_data" "Taken" {}

resource "terraform_data" "taken" {}
