output "users" {
  value = [{ name = "b" }, { name = "a" }]
}
