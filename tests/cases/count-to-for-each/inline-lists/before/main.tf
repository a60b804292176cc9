variable "csv" {
  type    = string
  default = "b,a,c"
}

variable "n" {
  default = { x = ["q", "p"], w = ["r"] }
}

resource "terraform_data" "a" {
  count = length(split(",", var.csv))
  input = "${element(split(",", var.csv), count.index)}-${count.index}"
}

resource "terraform_data" "b" {
  count = length([
    "z", # last
    "y",
  ])
  input = count.index
}

resource "terraform_data" "c" {
  count = length(flatten([
    for k, v in var.n : [
      for s in v : { name = "${k}-${s}" }
    ]
  ]))
  input = count.index
}

resource "terraform_data" "d" { count = length(compact(split(",", var.csv))) }
output "h" {
  value = <<-EOT
  ids:
    ${join(",", terraform_data.b[*].id)}
  %{for x in terraform_data.c~}
    ${x.id}
  %{endfor~}
EOT
}

output "q" {
  value = "x${terraform_data.b[0].id}"
}

output "r" {
  value = { a = terraform_data.c[*].id, bb = terraform_data.b[1].id }
}
