uid: SR-0003
type: requirement
status: approved
title: Guessing is slowed down
text: After five failed attempts, each further one waits longer.
links:
- target: INT-0001
  type: implements
attrs:
  source_ref: A2.1
