# Hover over an agent to see its behaviours. `flowline plan answer.idd.yaml` shows the waves.
composition:
  name: answer-a-refund-request
  intent:
    goal: Answer each refund request within a day
    success_criteria: [the answer names the order and the amount]
    scope_in: [orders, refund policy]
    scope_out: [payments]
    values: [fairness over speed]
  triggers:
    - {activation: a refund request arrives, confirmation: human}
  agents:
    - ref: "@agents/order-finder"
    - ref: "@agents/policy-reader"
    - {ref: "@agents/reply-writer", role: correspondent, inputs: [order, clause]}
  context_flows:
    - order-finder.output.order -> reply-writer.input.order
    - policy-reader.output.clause -> reply-writer.input.clause
  behaviors:
    composition: [never guess an amount, {tone: terse}]
    role_specific: {correspondent: [{tone: warm}]}
  sequence:
    - parallel: [order-finder, policy-reader]
    # Mistake: the writer also needs the policy reader. A code action on that flow adds the `after`.
    - after: "order-finder -> reply-writer"
