#!/bin/sh
# Written by tfcodemod for the deployment "default" of .
# Run it in that folder, initialised for that deployment's state, before the next plan.
# It can be run again: what has moved already is skipped.
set -eu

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

move() {
  if holds "$1"; then
    "${TERRAFORM:-terraform}" state mv "$1" "$2"
    case "$1" in module.*) list_state ;; esac
  elif holds "$2"; then
    printf 'Already moved: %s\n' "$2"
  else
    printf 'Not in the state, skipped: %s\n' "$1"
  fi
}

workspace=$("${TERRAFORM:-terraform}" workspace show)
require_workspace 'default'
list_state

require_absent 'terraform_data.user[2]'
move 'terraform_data.user[0]' 'terraform_data.user["kim"]'
move 'terraform_data.user[1]' 'terraform_data.user["ada"]'
