about: >-
  Both rows are of class a and are called so. There is no chance to beat, and no pair to rank. The Brier score needs
  neither.
contract:
  models: {candidate: {scores: {a: pa, b: pb, c: pc}}}
rows: |
  label, pa,  pb,  pc
  a,     0.8, 0.1, 0.1
  a,     0.6, 0.3, 0.1
expect:
  mcc: n/a
  kappa: n/a
  roc_auc_macro: stand-in
  roc_auc_weighted: stand-in
  brier: ((0.2^2 + 0.1^2 + 0.1^2) + (0.4^2 + 0.3^2 + 0.1^2)) / 2
