about: A sum with no `per` is divided by nothing. Each query counts once, however many items it has.
when: [measures.as_total = True]
contract:
  models: {candidate: {score: score}}
  measures: {time_spent: {sum: ms}}
  metrics: [time_spent]
rows: |
  query, item, grade, score, ms
  tent,  a,    1,     2,     30
  tent,  b,    0,     1,     30
  rope,  a,    1,     1,     10
  lamp,  a,    1,     1,     5
expect:
  time_spent: 30 + 10 + 5
