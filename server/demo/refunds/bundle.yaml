bundle:
  name: refunds
