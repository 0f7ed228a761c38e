about: A sum with no `per` is divided by nothing. The first and last rows are misrouted, and weights scale them.
when: [measures.as_total = True]
contract:
  data: {weight: weight}
  models: {candidate: {prediction: predicted}}
  measures:
    misrouted: {sum: "if(model.prediction <> label.value, amount, 0)"}
  metrics: [misrouted]
rows: |
  label, predicted, amount, weight
  a,     b,         30,     1
  b,     b,         500,    2
  c,     a,         10,     4
expect:
  misrouted: 1 * 30 + 4 * 10
