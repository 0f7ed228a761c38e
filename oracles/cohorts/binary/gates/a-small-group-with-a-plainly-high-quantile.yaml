about: >-
  Shop b is under the floor, and its 6 rows give its 0.9 quantile no upper bound. They do give a lower one: all 6 would
  lie above that quantile only once in 10 ^ 6 times, so it is at least 90. That plainly misses 50, but not 100.
when: [measures.quantile, gates.slice]
contract:
  models: {candidate: {score: score}}
  measures: {slow: {quantile: 0.9, of: delay}}
  slices: {shop: shop}
  support: {rows: 10, denominator: 10}
  metrics: [slow]
  gates:
    - {name: hidden, metric: slow, slice: shop, at_most: 50, by: estimate}
    - {name: excused, metric: slow, slice: shop, at_most: 100, by: estimate}
rows: |
  repeat, label, score, shop, delay
  10,     yes,   0.9,   a,    1
  3,      yes,   0.9,   b,    90
  3,      yes,   0.9,   b,    99
expect:
  slow in shop b: 99
  slow in shop b, low: absent
  gate hidden: inconclusive
  gate hidden, deciding group: b
  gate excused: pass
