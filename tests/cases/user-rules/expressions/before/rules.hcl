rule "trim-prefix" {
  from = replace(TEXT, "/^v/", "")
  to   = trimprefix(TEXT, "v")
}

rule "not-empty" {
  from = signum(length(LIST))
  to   = length(LIST) > 0 ? 1 : 0
}

rule "names" {
  from = [for item in LIST : item.name]
  to   = LIST[*].name
}

rule "same" {
  from = max(A, A)
  to   = A
}
