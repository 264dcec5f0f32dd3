uid: SR-0002
type: requirement
status: approved
title: Leaked passwords are refused
text: A new password is compared with a list of leaked ones, and refused if it is on it.
links:
- target: INT-0001
  type: implements
attrs:
  source_ref: A1.2
