variable "env" {
  default = "prod"
}

locals {
  name = "web"

  # Nothing reads these two.
  leftover_prefix = "old"
  leftover = [
    local.leftover_prefix, # once needed
  ]

  in_json = 1
  in_tofu = 2
  in_test = 3
  guarded = var.env == "" ? tobool("env must be set") : true

  last = "local.last" # see local.last
}

locals {
  alone = <<-EOT
    ${local.name}
  EOT
}

locals {
  # tfcodemod:ignore
  for_console = local.behind_it
  behind_it   = 4
}

output "name" {
  value = local.name
}
