about: >-
  There are as many flags as rows, so every row is flagged under either tie rule, and nothing overflows. The other model
  has a flag to spare.
when: [models.top]
contract:
  models: {candidate: {score: score, top: 2}, roomy: {score: score, top: 3}}
  metrics: [tp]
  gates:
    - {name: two caught, metric: tp, at_least: 2}
rows: |
  label, score
  yes,   0.9
  yes,   0.1
expect:
  tp: 2
  tp of roomy: 2
  gate two caught: pass
