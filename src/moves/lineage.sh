require_lineage() {
  # Split at its quotes, a state has its lineage two pieces after the first "lineage".
  lineage=$("${TERRAFORM:-terraform}" state pull | tr '"' '\n' |
    awk '$0 == "lineage" && !wanted { wanted = NR + 2 } NR == wanted')
  if [ -z "$lineage" ]; then
    fail "The state cannot be read, or is empty. Is the right backend initialised?"
  fi
  if [ "$lineage" != "$1" ] && [ "$lineage" != "${TFCODEMOD_LINEAGE:-}" ]; then
    fail "These moves are for the state of lineage $1, and this one has $lineage. Initialise the right backend." \
      "If this is the right state, run the script with TFCODEMOD_LINEAGE=$lineage."
  fi
}
