about: A cross of a cross has a group for each combination of the three values that occurs.
when: [slices.form.cross]
contract:
  models: {candidate: {score: score, threshold: 0.5}}
  slices: {shop: shop, till: till, shift: shift, both: {cross: [shop, till]}, all: {cross: [both, shift]}}
  metrics: [tp]
rows: |
  repeat, label, score, shop, till, shift
  1,      yes,   0.9,   a,    x,    early
  2,      yes,   0.9,   a,    x,    late
  4,      yes,   0.9,   b,    x,    late
expect:
  tp in all a / x / early: 1
  tp in all a / x / late: 2
  tp in all b / x / late: 4
  tp in all b / x / early: absent
  tp in both a / x: 1 + 2
