about: >-
  Wilson's interval on fewer tosses than rows. Among the negatives the heavy rows are no rarer than the light, and the
  tosses are Kish's effective size. Among the positives they are the few misses, so the variance of the weighted share
  gives fewer tosses still, with one more miss of the usual weight imagined.
when: [data.weight]
contract:
  data: {weight: weight}
  models: {candidate: {score: score, threshold: 0.5}}
  metrics: [recall]
rows: |
  repeat, label, score, weight
  24,     yes,   0.9,   1
  6,      yes,   0.1,   2
  12,     no,    0.1,   1
  8,      no,    0.9,   3
let:
  z: 1.959963984540
  kish: (12 + 8 * 3)^2 / (12 + 8 * 3^2)
  s: 12 / (12 + 8 * 3)
  r: 24 / 36
  variance: (24 * (1 - r)^2 + 6 * (2 * r)^2) / 36^2
  miss: r * (24 + 6 * 2^2) / 36^2
  n: (r * (1 - r) + r * miss) / (variance + miss^2)
expect:
  specificity, low: (s * kish + z^2 / 2 - z * sqrt(s * (1 - s) * kish + z^2 / 4)) / (kish + z^2)
  recall, low: (r * n + z^2 / 2 - z * sqrt(r * (1 - r) * n + z^2 / 4)) / (n + z^2)
