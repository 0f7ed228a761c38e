about: The new arm wins 1 of 20 and the old 19 of 20. That fails long before the planned size.
when: [experiment.primary]
contract:
  experiment:
    primary: {metric: rate, baseline: 0.9, detect: 0.01}
  metrics: [rate]
  gates:
    - {name: no worse, metric: rate, versus: control, at_least: -0.01}
rows: |
  repeat, arm, won
  1,      new, 1
  19,     new, 0
  19,     old, 1
  1,      old, 0
expect:
  check sample_size: inconclusive
  verdict: fail
  decision: roll_back
  decision, days to wait: absent
