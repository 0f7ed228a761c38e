about: >-
  Of ten values, the median's interval runs from the second to the ninth: 35 each way for the candidate, and 3.5 for the
  champion. The same five rows are slow for both. Each model's side of its median has a variance of 10 × (1/2)², and so
  has their covariance; one imagined row on which they part adds 1 to each variance.
when: [measures.quantile, models.1]
contract:
  models:
    candidate: {score: score, columns: {delay: new}}
    champion: {score: score, columns: {delay: old}}
  measures:
    median: {quantile: 0.5, of: delay}
  metrics: [median]
rows: |
  label, score, new, old
  yes,   0.9,   10,  1
  yes,   0.9,   20,  2
  yes,   0.9,   30,  3
  yes,   0.9,   40,  4
  yes,   0.9,   50,  5
  no,    0.1,   60,  6
  no,    0.1,   70,  7
  no,    0.1,   80,  8
  no,    0.1,   90,  9
  no,    0.1,   100, 10
let:
  correlation: (10 / 4) / (10 / 4 + 1)
  reach: sqrt(35^2 + 3.5^2 - 2 * correlation * 35 * 3.5)
expect:
  median versus champion, low: 55 - 5.5 - reach
  median versus champion, high: 55 - 5.5 + reach
