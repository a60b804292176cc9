locals {
  prod     = true
  large    = { db = "xl" }
  small    = { db = "s", "db\n" = "heredoc" }
  nested   = { sizes = local.small }
  fallback = ["cache", "none"]

  by_size = {
    lookup(local.small, "db") = true
  }
}

resource "terraform_data" "db" {
  input = {
    chosen   = lookup(local.prod ? local.large : local.small, "db") # by stage
    nested   = lookup(lookup(local.nested, "sizes"), "db")
    wrapped  = (lookup("${local.small}", "db"))
    template = "size-${lookup(local.small, "db")}"
    literal  = lookup({ a = 1, b = 2 }, "b") + 1
    by_size  = local.by_size
    object   = "${lookup({ a = 1 }, "a")}-x"
    flag     = lookup({ true = 1 }, true)
    keyword  = [for for in [local.small] : [lookup(for, "db")]]
    comments = lookup(/* one */ local.small /* two */, /* three */ "db")
  }
}

output "spread" {
  value = lookup(
    # Only the small ones.
    local.nested
    .sizes,
    "db",
  )
}

output "heredoc" {
  value = lookup(local.small, <<-KEY
    db
    KEY
  )
}

output "with_default" {
  value = [lookup(local.small, "cache", "none"), lookup(local.small, local.fallback...)]
}
