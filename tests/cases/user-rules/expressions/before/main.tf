locals {
  tag   = "v1.2"
  extra = ["a"]
  users = [{ name = "kim" }]
}

output "all" {
  value = {
    release = replace(replace(local.tag, "/^v/", ""), "/^v/", "")
    commented = replace(
      local.tag, # from the pipeline
      "/^v/",
      "",
    )
    other = replace(local.tag, "/^x/", "")
    total = 2 + signum(length(local.extra))
    names = [for user in local.users : user.name]
    twice = max(1 + 2, 1 + 2) * max(1, 2)
  }
}
