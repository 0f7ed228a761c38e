about: A sum with no `per` is divided by nothing, and is over the rows as logged unless its own SQL weighs them.
when: [measures.as_total = True]
contract:
  measures:
    earned: {sum: label.value}
    would_earn: {sum: model.score / logged * label.value}
  metrics: [earned, would_earn]
rows: |
  reward, logged, new
  6,      0.25,   1
  1,      0.5,    0.5
  2,      0.5,    0
expect:
  earned: 6 + 1 + 2
  would_earn: 1 / 0.25 * 6 + 0.5 / 0.5 * 1 + 0 / 0.5 * 2
