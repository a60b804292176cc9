resource "terraform_data" "box" {
  count = 1
  input = "see terraform_data.box" # terraform_data.box
}

resource "terraform_data" "box_log" {
  input      = [for terraform_data in [{ box = 1 }] : terraform_data.box]
  depends_on = ["terraform_data.box"]

  lifecycle {
    replace_triggered_by = [terraform_data.box[0].id]
  }
}

moved {
  from = terraform_data.crate
  to   = terraform_data.box
}

output "id" {
  value = "id ${resource.terraform_data.box[0].id}"
}
