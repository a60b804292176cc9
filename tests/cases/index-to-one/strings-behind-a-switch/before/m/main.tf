output "names" {
  value = ["b", "a"]
}
