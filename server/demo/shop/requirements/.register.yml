prefix: SR
type: requirement
