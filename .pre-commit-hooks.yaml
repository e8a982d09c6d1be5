- id: changelog-check
  name: No unannounced break in the API
  description: Fails when the package has a break since the last release that its version does not announce.
  entry: changelog check
  language: rust
  pass_filenames: false
  # pre-commit passes no deleted file, and a deleted module is a break.
  always_run: true
