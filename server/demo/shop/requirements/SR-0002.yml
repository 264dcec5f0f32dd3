uid: SR-0002
type: requirement
status: draft
title: Sign-in resists guessing
text: The sign-in form slows down after repeated failures, and refuses leaked passwords.
links:
- target: INT-0001
  type: implements
- target: safe:SR-0003
  type: satisfies
- target: safe:SR-0020 # Mistake: two digits are swapped.
  type: satisfies
