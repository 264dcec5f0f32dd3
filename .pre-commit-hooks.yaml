# An edit in one file can break another, and so can a deletion, so every run checks everything.
# pre-commit sets unstaged edits aside but leaves untracked files, hence `--tracked`.
- id: flowline
  name: flowline
  description: Check requirement graphs, agent flows and IDD compositions.
  entry: flowline check --tracked
  language: rust
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"

- id: flowline-system
  name: flowline
  description: The same check, with the flowline that is on the PATH.
  entry: flowline check --tracked
  language: system
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"
