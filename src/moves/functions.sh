fail() {
  printf '%s\n' "$@" >&2
  exit 1
}

require_workspace() {
  for allowed in "$@" "${TFCODEMOD_WORKSPACE:-}"; do
    if [ "$workspace" = "$allowed" ]; then return 0; fi
  done
  fail "These moves are not for the workspace \"$workspace\". Select the right one ($*)." \
    "If this is the right one, run the script with TFCODEMOD_WORKSPACE=$workspace."
}

list_state() {
  listing=$("${TERRAFORM:-terraform}" state list)
  listing=$(printf '\n%s\n.' "$listing" | tr -d '\r')
}

# Whether the state holds this resource instance, or anything in this module instance.
holds() {
  case "$listing" in
    *"
$1
"* | *"
$1."*) return 0 ;;
    *) return 1 ;;
  esac
}

require_absent() {
  if holds "$1"; then
    fail "The state holds $1, for which there is no move. Is this the right deployment?"
  fi
}

require_moved_from() {
  if holds "$1"; then
    fail "The state still holds $1, so an earlier moved block is pending." \
      "Apply the configuration as it was before the conversion, then run this again."
  fi
}

# The script counts its own moves, so the number stays right when some are added.
# It is 0 if the script has no file to read, as when it comes through a pipe.
moves_in_all=$(grep -c "^move '" "$0" 2>/dev/null) || moves_in_all=0
moves_left=$moves_in_all

move() {
  if holds "$1"; then
    if [ "$moves_left" -gt 0 ]; then printf 'Moves left: %s of %s\n' "$moves_left" "$moves_in_all"; fi
    "${TERRAFORM:-terraform}" state mv "$1" "$2"
    case "$1" in module.*) list_state ;; esac
  elif holds "$2"; then
    printf 'Already moved: %s\n' "$2"
  else
    printf 'Not in the state, skipped: %s\n' "$1"
  fi
  moves_left=$((moves_left - 1))
}
