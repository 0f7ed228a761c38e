about: >-
  Six rows of four units. Estimates still count rows, while support counts effective units: the positives come in
  units of 2, 1 and 1 rows. Unit a buys in both shops. It is a unit in each, and still only one in the whole.
when: [data.unit]
contract:
  data: {unit: unit}
  models: {candidate: {score: score, threshold: 0.5}}
  slices: {shop: shop}
  metrics: [recall, accuracy]
rows: |
  label, score, unit, shop
  yes,   0.9,   a,    x
  yes,   0.8,   b,    x
  no,    0.7,   a,    y
  yes,   0.6,   c,    x
  no,    0.3,   d,    x
  yes,   0.2,   a,    y
expect:
  rows evaluated, units: 4
  recall: 3 / 4
  recall, support: (2 + 1 + 1)^2 / (2^2 + 1^2 + 1^2)
  recall in shop x: 3 / 3
  recall in shop x, support: (1 + 1 + 1)^2 / (1^2 + 1^2 + 1^2)
  recall in shop y: 0 / 1
  recall in shop y, support: 1
  accuracy in shop x: 4 / 4
  accuracy in shop y: 0 / 2
  accuracy in shop y, support: 2^2 / 2^2
  roc_auc: (2 + 2 + 1 + 0) / (4 * 2)
  average_precision: (1 / 1 + 2 / 2 + 3 / 4 + 4 / 6) / 4
