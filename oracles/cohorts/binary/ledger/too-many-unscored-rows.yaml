about: One row of 3 has no score, which is more than 33%.
contract:
  data: {max_unscored: 33%}
  models: {candidate: {score: score}}
  metrics: [prevalence]
rows: |
  label, score
  yes,
  no,    0.1
  yes,   0.9
expect:
  refusal: data.max_unscored
