output "generated" {
  value = lookup(local.sizes, "db")
}
