about: >-
  One in ten of the old arm's 90 rows has a refund of 100, and none of the new arm's 10 rows has. At the same rate
  that happens with a chance of 0.9^10, or 35%, so the new arm is not shown to be cheaper.
when: [gates]
contract:
  experiment: {share: 10%}
  measures:
    refunds: {mean: refund}
  metrics: [refunds]
  gates:
    - {name: no dearer, metric: refunds, versus: control, at_most: 0}
rows: |
  repeat, arm, won, refund
  10,     new, 1,   0
  81,     old, 1,   0
  9,      old, 0,   100
expect:
  refunds versus control: 0 - 9 * 100 / 90
  gate no dearer: inconclusive
  decision: keep_control
