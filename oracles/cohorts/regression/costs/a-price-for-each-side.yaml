about: The predictions are 4 and 1 too low, and 2 and 0.25 too high. Only the side that a row errs on needs a price.
explains: [cost]
contract:
  costs: {under: 5, over: 0.5}
rows: |
  actual, predicted
  10,     6
  10,     9
  10,     10
  10,     12
  10,     10.25
expect:
  cost: 5 * (4 + 1) + 0.5 * (2 + 0.25)
  cost, support: 4
