uid: SR-0001
type: requirement
status: approved
title: Sign-up asks for a long password
text: The sign-up form refuses a password of fewer than twelve characters.
links:
- target: INT-0001
  type: implements
- target: safe:SR-0001
  type: satisfies
