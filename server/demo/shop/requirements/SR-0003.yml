uid: SR-0003
type: requirement
status: draft
title: A forgotten basket signs out
text: The shop signs a customer out after half an hour away.
links:
- target: INT-0001
  type: implements
- target: saef:SR-0004 # Mistake: the namespace is misspelt.
  type: satisfies
