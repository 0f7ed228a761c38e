about: >-
  One shop has 16 of its 20 rows right, and the other 14. The gap of 0.1 is under one standard error, which is about
  √(2 × 0.75 × 0.25 / 20) = 0.14, so neither shop is a finding.
when: [slices]
contract:
  label: {classes: [a, b]}
  models: {candidate: {prediction: predicted}}
  slices: {shop: shop}
  support: {rows: 20, denominator: 5}
rows: |
  repeat, label, predicted, shop
  8,      a,     a,         x
  2,      a,     b,         x
  2,      b,     a,         x
  8,      b,     b,         x
  7,      a,     a,         y
  3,      a,     b,         y
  3,      b,     a,         y
  7,      b,     b,         y
expect:
  f1_macro in shop x: 16 / (16 + 2 + 2)
  f1_macro in shop y: 14 / (14 + 3 + 3)
  f1_macro in shop y, status: ok
  f1_macro in shop x, finding: absent
  f1_macro in shop y, finding: absent
