about: >-
  In one shop 23 of each class's 25 rows are predicted rightly, and in the other 5 are, which no chance explains. The
  mistakes go both ways alike, so a class's precision, recall and F1 are equal.
when: [slices]
contract:
  label: {classes: [a, b]}
  models: {candidate: {prediction: predicted}}
  slices: {shop: shop}
rows: |
  repeat, label, predicted, shop
  23,     a,     a,         good
  2,      a,     b,         good
  2,      b,     a,         good
  23,     b,     b,         good
  5,      a,     a,         bad
  20,     a,     b,         bad
  20,     b,     a,         bad
  5,      b,     b,         bad
expect:
  f1_macro in shop good: 46 / (46 + 2 + 2)
  f1_macro in shop bad: 10 / (10 + 20 + 20)
  f1_macro in shop good, finding: better
  f1_macro in shop bad, finding: worse
  precision_macro in shop good, finding: better
  precision_macro in shop bad, finding: worse
