tools: [claude]
architecture: ddd
stack: [python]
