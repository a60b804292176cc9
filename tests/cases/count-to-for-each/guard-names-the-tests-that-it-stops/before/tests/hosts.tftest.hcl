// terraform_data.host[0] is only a remark here.
run "shorter" {
  variables {
    hosts = ["web"]
  }
}

run "other" {
  variables {
    hosts = ["api"]
  }

  assert {
    condition     = length(terraform_data.host) == 1
    error_message = "One is expected."
  }
}
