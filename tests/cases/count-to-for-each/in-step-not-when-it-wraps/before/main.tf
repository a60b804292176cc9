locals {
  public  = ["west", "east"]
  private = ["web", "app", "db"]
}

resource "terraform_data" "gateway" {
  count = length(local.public)
  input = local.public[count.index]
}

resource "terraform_data" "route" {
  count = length(local.private)
  input = [local.private[count.index], element(terraform_data.gateway[*].id, count.index)]
}
