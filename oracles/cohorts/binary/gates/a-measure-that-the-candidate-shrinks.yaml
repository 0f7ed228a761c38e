about: >-
  The measure divides by the flags. Shop b has enough rows and positives, and only its one flag puts it under the
  floor, so the gate on shops cannot pass. Till y has too few positives anyway, and is excused.
when: [measures.per, gates.slice]
contract:
  models: {candidate: {score: score, threshold: 0.5}}
  measures: {hits: {sum: model.flagged and label.positive, per: model.flagged}}
  slices: {shop: shop, till: till}
  support: {rows: 4, denominator: 3}
  metrics: [hits]
  gates:
    - {name: shops, metric: hits, slice: shop, at_least: 0.5, by: estimate}
    - {name: tills, metric: hits, slice: till, at_least: 0.5, by: estimate}
rows: |
  repeat, label, score, shop, till
  4,      yes,   0.9,   a,    x
  3,      yes,   0.1,   b,    x
  1,      yes,   0.9,   b,    y
  4,      no,    0.1,   b,    y
expect:
  hits: (4 + 1) / (4 + 1)
  gate shops: inconclusive
  gate shops, deciding group: b
  gate tills: pass
