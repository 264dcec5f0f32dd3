# An edit in one file can break another, and so can a deletion, so every run checks everything.
- id: flowline
  name: flowline
  description: Check requirement graphs, agent flows and IDD compositions.
  entry: flowline check
  language: rust
  pass_filenames: false
  always_run: true

- id: flowline-system
  name: flowline
  description: The same check, with the flowline that is on the PATH.
  entry: flowline check
  language: system
  pass_filenames: false
  always_run: true
