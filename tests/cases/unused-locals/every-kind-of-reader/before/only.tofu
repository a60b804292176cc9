output "tofu" {
  value = local.in_tofu
}
