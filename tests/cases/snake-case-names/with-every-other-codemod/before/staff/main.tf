variable "users" {
  type = list(string)
}

resource "terraform_data" "IAMUser" {
  count = "${length(var.users)}"
  input = "${var.users[count.index]}"
}

resource "terraform_data" "login-key" {
  count = "${length(var.users)}"
  input = "${element(terraform_data.IAMUser.*.id, count.index)}"
}

output "ids" {
  value = "${terraform_data.IAMUser.*.id}"
}
