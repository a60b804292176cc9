resource "terraform_data" "web" {}

resource "terraform_data" "api" {}

locals {
  grants = setproduct([terraform_data.web.id, terraform_data.api.id], ["read", "write"])
}

resource "terraform_data" "grant" {
  count            = length(local.grants)
  triggers_replace = [local.grants[count.index][0], local.grants[count.index][1]]
}
