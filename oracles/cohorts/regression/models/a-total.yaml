about: A sum with no `per` is divided by nothing. The predictions fall short by 3, 0 and 5, and weights scale them.
when: [measures.as_total = True]
contract:
  data: {weight: weight}
  measures:
    shortfall: {sum: "greatest(label.value - model.prediction, 0)"}
  metrics: [shortfall]
rows: |
  actual, predicted, weight
  10,     7,         1
  10,     12,        2
  20,     15,        4
expect:
  shortfall: 1 * 3 + 4 * 5
