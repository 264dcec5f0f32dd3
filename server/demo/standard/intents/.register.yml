prefix: INT
type: intent
