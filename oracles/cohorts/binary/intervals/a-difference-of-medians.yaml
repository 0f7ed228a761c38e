about: >-
  Of twelve values, the median's interval runs from the third to the tenth: 35 each way for the candidate, and 3.5 for
  the champion. The two equal rows are too far from it to count as ties. The same six rows are slow for both, so the
  sides of each median have a variance of 12 × (1/2)², and that is their covariance too. One imagined row on which the
  models part adds 1 to each variance.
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
  no,    0.1,   110, 11
  no,    0.1,   110, 11
let:
  correlation: (12 / 4) / (12 / 4 + 1)
  reach: sqrt(35^2 + 3.5^2 - 2 * correlation * 35 * 3.5)
expect:
  median versus champion, low: 65 - 6.5 - reach
  median versus champion, high: 65 - 6.5 + reach
