uid: SR-0001
type: requirement
status: approved
title: Passwords are long
text: A new password has at least twelve characters.
links:
- target: INT-0001
  type: implements
attrs:
  source_ref: A1.1
