locals {
  base = 1
  env  = "prod"
  name = "${local.env}" # the same
}

resource "terraform_data" "first" {}

resource "terraform_data" "pool" {
  input = {
    size           = "${local.base + 2}" * 2
    "${local.env}" = "${"${local.name}"}"
    label          = "${local.base}${local.base}"
    literal        = "$${local.env}"
    trimmed        = " ${~local.base}"
    id             = "${terraform_data.first}".id
    inner          = "a-${"${local.env}"}"
    chosen = "${
      # production is larger
      local.env == "prod"
      ? 3
      : 1
    }"
    note = <<-EOT
      ${local.env}
    EOT
  }
}
