about: >-
  Four items tie for ranks 2 to 5, and two of them are relevant. They take ranks 2 and 3, 2 and 4, 2 and 5, 3 and 4,
  3 and 5, or 4 and 5, each as often. The worst order gives 4 and 5. By falling name it is e, d, c, b, which gives 3 and 5.
contract:
  models: {candidate: {score: score}}
rows: |
  query, item, grade, score
  tent,  b,    1,     0.5
  tent,  a,    0,     0.9
  tent,  e,    0,     0.5
  tent,  c,    0,     0.5
  tent,  d,    1,     0.5
under:
  ranking.ties:
    average:
      precision@3: (2 + 1 + 1 + 1 + 1 + 0) / 6 / 3
      recall@3: (2 + 1 + 1 + 1 + 1 + 0) / 6 / 2
      hit_rate@2: 3 / 6
      hit_rate@3: 5 / 6
      mrr: (3 / 2 + 2 / 3 + 1 / 4) / 6
      mrr@3: (3 / 2 + 2 / 3) / 6
      map: (1/2 + 2/3 + 1/2 + 2/4 + 1/2 + 2/5 + 1/3 + 2/4 + 1/3 + 2/5 + 1/4 + 2/5) / 6 / 2
      map@3: (1/2 + 2/3 + 1/2 + 1/2 + 1/3 + 1/3) / 6 / 2
      ndcg: 3 / 6 * (1 / log2(3) + 1 / log2(4) + 1 / log2(5) + 1 / log2(6)) / (1 + 1 / log2(3))
      ndcg@3: 3 / 6 * (1 / log2(3) + 1 / log2(4)) / (1 + 1 / log2(3))
    worst:
      precision@3: 0 / 3
      recall@3: 0 / 2
      hit_rate@2: 0
      hit_rate@3: 0
      mrr: 1 / 4
      mrr@3: 0
      map: (1 / 4 + 2 / 5) / 2
      map@3: 0 / 2
      ndcg: (1 / log2(5) + 1 / log2(6)) / (1 + 1 / log2(3))
      ndcg@3: 0
    item_descending:
      precision@3: 1 / 3
      recall@3: 1 / 2
      hit_rate@2: 0
      hit_rate@3: 1
      mrr: 1 / 3
      mrr@3: 1 / 3
      map: (1 / 3 + 2 / 5) / 2
      map@3: (1 / 3) / 2
      ndcg: (1 / log2(4) + 1 / log2(6)) / (1 + 1 / log2(3))
      ndcg@3: (1 / log2(4)) / (1 + 1 / log2(3))
