about: Percentage errors are over absolute values, and relative bias is over the mean actual with its sign.
contract: {}
rows: |
  actual, predicted
  -10,    -6
  4,      -2
expect:
  mape: (4 / 10 + 6 / 4) / 2
  smape: (2 * 4 / (10 + 6) + 2 * 6 / (4 + 2)) / 2
  wape: (4 + 6) / (10 + 4)
  relative_bias: (4 - 6) / (-10 + 4)
  wape, support: 2
  relative_bias, support: 2
