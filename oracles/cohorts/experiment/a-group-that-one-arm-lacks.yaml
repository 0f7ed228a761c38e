about: >-
  The floor is 10 rows. Shop b has 24, enough for both arms, but the new arm has 1: that is 11 / √6, or 4.5 standard
  errors, from an even split. So the floor does not excuse it. Shop c's 19 rows are too few however they are split.
when: [slices]
contract:
  slices:
    shop: shop
    merged: other
  support: {rows: 10, denominator: 10}
  metrics: [rate]
  gates:
    - {name: in every shop, metric: rate, versus: control, slice: shop, at_least: -0.1}
    - {name: once b joins a, metric: rate, versus: control, slice: merged, at_least: -0.1}
rows: |
  repeat, arm, won, shop, other
  40,     new, 1,   a,    a
  10,     old, 0,   a,    a
  1,      new, 1,   b,    a
  23,     old, 0,   b,    a
  1,      new, 1,   c,    c
  18,     old, 0,   c,    c
expect:
  rate versus control in shop a: 40 / 40 - 0 / 10
  gate in every shop: inconclusive
  gate in every shop, group b: not_judged
  gate once b joins a: pass
