provider "terraform" {
  alias = "other"
}

resource "terraform_data" "first" {
  count    = 1
  provider = "terraform.other"
}

resource "terraform_data" "second" {
  input      = { depends_on = ["terraform_data.first"], type = "string" }
  depends_on = ["terraform_data.first[0]", "module.child"]

  lifecycle {
    ignore_changes = ["input", "triggers_replace"]
  }

  provisioner "local-exec" {
    command    = "true"
    when       = "destroy"
    on_failure = "continue"
  }
}

module "child" {
  source    = "./child"
  providers = { "terraform" = "terraform.other" }
  when      = "later"
}
