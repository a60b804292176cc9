locals {
  sizes = { cache = "s", db = "xl" }

  kept  = lookup(local.sizes, "db") # tfcodemod:ignore lookup-to-index
  other = lookup(local.sizes, "db") # tfcodemod:ignore index-to-one
}

# tfcodemod:ignore
output "cache" {
  value = lookup(local.sizes, "cache")
}

check "size" {
  assert {
    condition     = lookup(local.sizes, "db") == "xl"
    error_message = "The database is too small."
  }
}
