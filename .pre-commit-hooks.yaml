- id: authlens-fmt
  name: authlens fmt
  description: Formats the changed models.
  entry: authlens fmt
  language: rust
  files: \.auth$

- id: authlens-check
  name: authlens check
  description: Reports the errors and warnings of the changed models.
  entry: authlens check
  language: rust
  files: \.auth$

# A claim can break through any module or table that its model reads, or by the deletion of one, so this always runs.
- id: authlens-prove
  name: authlens prove
  description: Proves the claims of the model that `args` names.
  entry: authlens prove
  args: [model.auth]
  language: rust
  pass_filenames: false
  always_run: true
