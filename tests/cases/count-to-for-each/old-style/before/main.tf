variable "on" {
  default = "true"
}

variable "names" {
  default = ["b", "a"]
}

resource "terraform_data" "a" {
  count = var.on == "true" ? length(var.names) : 0
  input = element(var.names, "${count.index}")
}

resource "terraform_data" "b" {
  count = length(var.names) * (var.on ? 1 : 0)
  input = "${element(terraform_data.a.*.id, count.index)}-${count.index + 1}"
}

resource "terraform_data" "c" {
  count = !var.on ? 0 : "${length("${var.names}")}"
  input = { "${var.names[count.index]}" = "${terraform_data.a.*.id[count.index]}" }
}

output "o" {
  value = ["${terraform_data.a.*.id}", "${element(concat(terraform_data.b.*.id, [""]), 0)}", "${length("${terraform_data.c.*.id}")}"]
}
