variable "subnets" {
  default = [{ name = "b", l = [{ z = 1 }, { z = 2 }] }, { name = "a", l = [{ z = 3 }] }]
}

resource "terraform_data" "a" {
  count = length(var.subnets)
  input = var.subnets[count.index]
}

output "o1" {
  value = terraform_data.a[*].output.l[*].z
}

output "o2" {
  value = terraform_data.a.*.output.l[0]
}

output "o3" {
  value = terraform_data.a.*.output.l.0.z
}

output "o4" {
  value = terraform_data.a.1.output.name
}

output "o5" {
  value = element(terraform_data.a, 3).id
}

output "o6" {
  value = [for i, subnet in terraform_data.a : "${i}${subnet.id}"]
}

output "o7" {
  value = resource.terraform_data.a[0].id
}

output "o8" {
  value = terraform_data.a[length(terraform_data.a) - 1].id
}

output "o9" {
  value = "%{for s in terraform_data.a}${s.id},%{endfor}"
}

output "o10" {
  value = zipmap(terraform_data.a[*].id, terraform_data.a[*].output.name)
}

output "o11" {
  value = (terraform_data.a)[0].id
}

output "o12" {
  value = terraform_data.a[*]["id"]
}

output "o13" {
  value = terraform_data.a[*]
}

output "o14" {
  value = merge(terraform_data.a[*].output...)
}

output "o15" {
  value = { (terraform_data.a[0].id) = 1, "${terraform_data.a[1].id}" = 2 }
}

output "o16" {
  value = terraform_data.a["1"].id
}

output "o17" {
  value = try(terraform_data.a[5].id, "no")
}

output "o18" {
  value = [for subnet in [0, 1] : terraform_data.a[subnet].id]
}

output "o19" {
  value = terraform_data.a[*].output.l.*.z
}
