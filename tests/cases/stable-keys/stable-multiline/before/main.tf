variable "users" {
  default = [{ name = "c", on = true }, { name = "b", on = false }, { name = "a", on = true }]
}

resource "terraform_data" "a" {
  for_each = {
    for index, user in var.users :
    index => user # the whole user
    if user.on
  }

  input = each.value.name
}

resource "terraform_data" "b" {
  for_each = {
    # one per user
    for index, user in var.users : tostring(index) => user
  }

  input = each.value.name
}
