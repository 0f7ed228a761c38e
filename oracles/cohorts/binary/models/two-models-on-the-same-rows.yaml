about: >-
  The candidate has 4 tp, 2 fp, 1 fn and 2 tn, and the champion 2 tp, 1 fp, 3 fn and 3 tn. They decide alike on four
  rows. The champion alone is right on two. A difference is the candidate minus the champion.
when: [models.1]
explains: [agreement, newly_wrong]
contract:
  models: {candidate: {score: score, threshold: 0.5}, champion: {score: old, threshold: 0.3}}
  costs: {false_positive: 2, false_negative: 5}
  metrics: [recall]
rows: |
  repeat, label, score, old
  1,      yes,   0.9,   0.4
  3,      yes,   0.9,   0.2
  1,      yes,   0.1,   0.4
  1,      no,    0.9,   0.4
  1,      no,    0.9,   0.2
  2,      no,    0.1,   0.2
expect:
  agreement versus champion: (1 + 1 + 2) / 9
  newly_wrong versus champion: 1 + 1
  newly_wrong, better: lower
  recall of champion: 2 / 5
  recall versus champion: 4 / 5 - 2 / 5
  recall versus candidate: absent
  tp versus champion: 4 - 2
  precision versus champion: 4 / 6 - 2 / 3
  specificity versus champion: 2 / 4 - 3 / 4
  accuracy versus champion: 6 / 9 - 5 / 9
  f1 versus champion: 8 / (8 + 2 + 1) - 4 / (4 + 1 + 3)
  cost versus champion: (2 * 2 + 1 * 5) - (1 * 2 + 3 * 5)
  cost_per_row versus champion: (2 * 2 + 1 * 5) / 9 - (1 * 2 + 3 * 5) / 9
  roc_auc versus champion: (4 * (2 + 2 / 2) + 2 / 2) / 20 - (2 * (3 + 1 / 2) + 3 * 3 / 2) / 20
  average_precision versus champion: (4 * 4 / 6 + 5 / 9) / 5 - (2 * 2 / 3 + 3 * 5 / 9) / 5
  brier versus champion: (6 * 0.1^2 + 3 * 0.9^2) / 9 - (2 * 0.6^2 + 3 * 0.8^2 + 0.4^2 + 3 * 0.2^2) / 9
