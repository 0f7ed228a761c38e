about: >-
  Flagging a positive saves 5, but 20% of all 10 rows leaves room for two. The threshold in use fills that room exactly.
when: [costs.capacity.per = share]
contract:
  models: {candidate: {score: score, threshold: 7.5}}
  costs: {false_positive: 2, false_negative: 5, capacity: 20%}
  metrics: [tp]
rows: |
  repeat, label, score
  1,      yes,   6
  1,      yes,   9
  1,      yes,   5
  1,      yes,   8
  1,      yes,   7
  5,      no,    1
expect:
  threshold used, within capacity: yes
  threshold cheapest, flagged: 5
  threshold cheapest within capacity, flagged: 2
  threshold cheapest within capacity, cost: 3 * 5
