variable "names" {
  type    = list(string)
  default = ["b", "a"]
}

variable "on" {
  type    = bool
  default = true
}

resource "terraform_data" "a" {
  count = length(var.names)
  input = var.names[count.index]
}

resource "terraform_data" "b" {
  count = length(terraform_data.a)
  input = terraform_data.a[count.index].id
  lifecycle {
    replace_triggered_by = [terraform_data.a[count.index].output]
    precondition {
      condition     = terraform_data.a[count.index].input != ""
      error_message = "Item ${count.index} is empty."
    }
  }

  provisioner "local-exec" {
    command = "echo ${var.names[count.index]}"
  }
}

resource "terraform_data" "c" {
  for_each = var.on ? { for i, b in terraform_data.b : i => b } : {}
  input    = [each.key, each.value.id, terraform_data.a[each.key].id]
}

check "x" {
  assert {
    condition     = terraform_data.a[0].input == "b"
    error_message = "No."
  }
}
