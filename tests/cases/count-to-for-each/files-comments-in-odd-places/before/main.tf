variable "names" {
  type    = list(string)
  default = ["b", "a"]
}

resource "terraform_data" "a" {
  count = length(var.names) # per name
  input = <<-EOT
  hello ${element(var.names, /* me */ count.index)}
  ${var.names[
  count.index # again
]}
EOT
}

resource "terraform_data" "b" { count = length(/* all */ var.names) }
output "o" {
  value = { ids = terraform_data.a[/* every */ *].id, n = 1 }
}

output "p" {
  value = (terraform_data.a
    # the ids
  .*.id)
}
