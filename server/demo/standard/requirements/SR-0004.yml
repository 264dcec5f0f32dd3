uid: SR-0004
type: requirement
status: approved
title: Idle sessions end
text: A session ends after thirty minutes without a request.
links:
- target: INT-0001
  type: implements
attrs:
  source_ref: A3.1
