run "three" {
  assert {
    condition     = local.in_test == 3
    error_message = "It is not three."
  }
}
