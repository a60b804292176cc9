resource "terraform_data" "logs" {}

resource "terraform_data" "trace" {}

resource "terraform_data" "audit" {}

locals {
  policies = [
    # Kept for a year.
    terraform_data.logs.id,
    terraform_data.trace.id,
    terraform_data.audit.id, # for the auditors, and nobody else
    "builtin/read",
  ]
}

resource "terraform_data" "grant" {
  count            = length(local.policies)
  triggers_replace = local.policies[count.index]
}
