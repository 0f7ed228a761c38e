about: >-
  Shop b catches 10 of 20, from 0.299 to 0.701, and the other shops play no part in its gates. Shop a is under the
  floor, shop c has no positive at all, and there is no shop z.
when: [gates.group]
contract:
  models: {candidate: {score: score, threshold: 0.5}}
  slices: {shop: shop}
  support: {rows: 20}
  metrics: [recall]
  gates:
    - {name: at least 29, metric: recall, slice: shop, group: b, at_least: 29%}
    - {name: at least 31, metric: recall, slice: shop, group: b, at_least: 31%}
    - {name: at least 71, metric: recall, slice: shop, group: b, at_least: 71%}
    - {name: under the floor, metric: recall, slice: shop, group: a, by: estimate, at_most: 50%}
    - {name: no positive, metric: recall, slice: shop, group: c, at_least: 1%}
    - {name: absent, metric: recall, slice: shop, group: z, by: estimate, at_least: 1%}
rows: |
  repeat, label, score, shop
  1,      yes,   0.1,   a
  10,     yes,   0.9,   b
  10,     yes,   0.1,   b
  1,      no,    0.1,   c
expect:
  gate at least 29: pass
  gate at least 29, value: 10 / 20
  gate at least 31: inconclusive
  gate at least 71: fail
  gate under the floor: inconclusive
  recall in shop c: stand-in
  gate no positive: inconclusive
  gate absent: inconclusive
