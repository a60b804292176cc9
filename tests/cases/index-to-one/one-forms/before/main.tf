variable "on" {
  type    = bool
  default = true
}

resource "terraform_data" "a" {
  count = var.on ? 1 : 0
  input = { l = [{ z = [1, 2] }, { z = [3] }], k = ["p", "q"], id = terraform_data.n.id }
}

resource "terraform_data" "n" {
}

output "o1" {
  value = terraform_data.a[0].output.l.*.z[0]
}

output "o2" {
  value = terraform_data.a[0].output.l[*].z[0]
}

output "o3" {
  value = terraform_data.a.0.output.l.0.z.1
}

output "o6" {
  value = terraform_data.a[0].output.l[length(terraform_data.a[0].output.l) - 1]
}

output "o9" {
  value = max(terraform_data.a[0].output.l[0].z...)
}

resource "terraform_data" "b" {
  for_each = toset(terraform_data.a[0].input.k)
}

resource "terraform_data" "c" {
  count = terraform_data.a[0].input.l[0].z[1]
}
