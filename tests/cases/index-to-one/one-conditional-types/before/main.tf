variable "on" {
  type    = bool
  default = false
}

resource "terraform_data" "a" {
  count = var.on ? 1 : 0
  input = { l = ["a"], n = 1, m = { a = 1 } }
}

output "o1" {
  value = var.on ? terraform_data.a[0].id : 5
}

output "o2" {
  value = var.on ? [terraform_data.a[0].id] : []
}

output "o3" {
  value = var.on ? [terraform_data.a[0].id] : [1, 2]
}

output "o4" {
  value = var.on ? "${terraform_data.a[0].id}/*" : null
}

output "o5" {
  value = var.on ? { a = terraform_data.a[0].id } : {}
}

output "o6" {
  value = var.on ? { a = terraform_data.a[0].id } : { a = "x", b = 1 }
}

output "o7" {
  value = var.on ? concat(terraform_data.a[0].output.l, ["z"]) : []
}

output "o8" {
  value = var.on ? terraform_data.a[0].output.l : ["q"]
}

output "o9" {
  value = var.on ? tostring(terraform_data.a[0].output.n) : 0
}

output "o10" {
  value = var.on ? [terraform_data.a[0].id, "x"] : ["a"]
}

output "o11" {
  value = var.on ? merge(terraform_data.a[0].output.m, { z = "1" }) : { y = 2 }
}

output "o12" {
  value = var.on ? tolist([terraform_data.a[0].id]) : []
}

output "o13" {
  value = var.on ? jsonencode(terraform_data.a[0].output) : false
}

output "o14" {
  value = var.on ? compact([terraform_data.a[0].id]) : []
}

output "o15" {
  value = var.on ? coalesce(terraform_data.a[0].id, "x") : null
}

output "o16" {
  value = var.on ? toset([terraform_data.a[0].id]) : ["b", "a"]
}

output "o17" {
  value = var.on ? terraform_data.a[0].output.l[*] : ["x"]
}

output "o18" {
  value = var.on ? flatten([terraform_data.a[0].output.l]) : ["x", 1]
}
