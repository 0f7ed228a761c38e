about: A sum with no `per` is divided by nothing. Weights scale it, and its groups add up to the whole.
when: [measures.as_total = True]
contract:
  data: {weight: weight}
  models:
    candidate: {score: score, threshold: 0.5}
    other: {score: score, threshold: 0.1}
  measures:
    held: {sum: "if(model.flagged, amount, 0)"}
    alarms: {sum: model.flagged}
  slices: {shop: shop}
  metrics: [held, alarms]
rows: |
  label, score, amount, weight, shop
  yes,   0.9,   30,     1,      a
  no,    0.7,   500,    2,      b
  yes,   0.2,   10,     4,      b
expect:
  held: 1 * 30 + 2 * 500
  held in shop b: 2 * 500
  held versus other: (1 * 30 + 2 * 500) - (1 * 30 + 2 * 500 + 4 * 10)
  alarms: 1 + 2
