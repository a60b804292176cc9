- id: tfcodemod-check
  name: tfcodemod check
  description: Report count over a list, positional keys, and [0] on a switch.
  entry: tfcodemod check
  language: rust
  files: \.(tf|tofu)$
  require_serial: true

- id: tfcodemod-fix
  name: tfcodemod fix
  description: Convert count to for_each with moved blocks, and [0] to one().
  entry: tfcodemod fix
  language: rust
  files: \.(tf|tofu)$
  require_serial: true
