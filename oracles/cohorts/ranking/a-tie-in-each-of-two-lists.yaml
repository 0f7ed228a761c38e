about: In each list the relevant b ties with a, so it is first or second.
contract:
  models: {candidate: {score: score}}
rows: |
  query, item, grade, score
  tent,  a,    0,     1
  tent,  b,    1,     1
  rope,  a,    0,     1
  rope,  b,    1,     1
under:
  ranking.ties:
    average: {map: (1 / 1 + 1 / 2) / 2, mrr: (1 / 1 + 1 / 2) / 2}
    worst: {map: 1 / 2, mrr: 1 / 2}
    item_descending: {map: 1 / 1, mrr: 1 / 1}
