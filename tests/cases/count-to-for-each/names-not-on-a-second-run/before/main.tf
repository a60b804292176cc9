resource "terraform_data" "subnet" {
  count = 2
  input = ["10.0.1.0/24", "10.0.2.0/24"][count.index]
}

locals {
  subnet_ids = concat(terraform_data.subnet[*].id, ["shared"])
}

resource "terraform_data" "route" {
  count            = length(local.subnet_ids)
  triggers_replace = local.subnet_ids[count.index]
}
