about: One row of 4 has no score, which is more than 24%.
contract:
  data: {max_unscored: 24%}
  models: {candidate: {score: score}}
  metrics: [prevalence]
rows: |
  label, score
  yes,
  no,    0.1
  no,    0.2
  yes,   0.9
expect:
  refusal: data.max_unscored
