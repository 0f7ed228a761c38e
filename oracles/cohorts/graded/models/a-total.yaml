about: A sum with no `per` is divided by nothing. The first and last rows fail, and weights scale their tokens.
when: [measures.as_total = True]
contract:
  data: {weight: weight}
  models: {candidate: {grade: grade, pass_from: 4}}
  measures:
    wasted: {sum: "if(model.flagged, 0, tokens)"}
  metrics: [wasted]
rows: |
  grade, tokens, weight
  2,     30,     1
  4,     500,    2
  3,     10,     4
expect:
  wasted: 1 * 30 + 4 * 10
