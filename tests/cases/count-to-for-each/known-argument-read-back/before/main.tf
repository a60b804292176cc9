resource "terraform_data" "a" {
  input = "10.0.8.0/24"
}

resource "terraform_data" "b" {
  input = "10.0.1.0/24"
}

resource "terraform_data" "old" {
  input = "10.0.9.0/24"

  lifecycle {
    ignore_changes = [input]
  }
}

locals {
  ranges = [terraform_data.a.input, terraform_data.b.input]
  old    = [terraform_data.old.input]
}

resource "terraform_data" "rule" {
  count            = length(local.ranges)
  triggers_replace = local.ranges[count.index]
}

resource "terraform_data" "ignored" {
  count            = length(local.old)
  triggers_replace = local.old[count.index]
}
