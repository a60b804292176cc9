variable "host" {
  type = string
}

output "name" {
  type  = string
  value = var.host
}
