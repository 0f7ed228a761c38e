about: >-
  The candidate's errors are 1, 0, -2 and 1, the champion's 1, 3, -4 and 2, and the constant's 10, 0, -10 and 0. The
  candidate and the champion predict the same number once.
when: [models.1 or models.constant]
explains: [agreement]
contract:
  models: {champion: {prediction: old}, baseline: {constant: 20}}
  metrics: [mae]
rows: |
  actual, predicted, old
  10,     11,        11.0
  20,     20,        23
  30,     28,        26
  20,     21,        22
expect:
  mae of baseline: (10 + 0 + 10 + 0) / 4
  mae versus champion: (1 + 0 + 2 + 1) / 4 - (1 + 3 + 4 + 2) / 4
  rmse versus champion: sqrt((1 + 0 + 2^2 + 1) / 4) - sqrt((1 + 3^2 + 4^2 + 2^2) / 4)
  r2 of baseline: 1 - (10^2 + 10^2) / (10^2 + 10^2)
  r2 versus champion: ((1 + 3^2 + 4^2 + 2^2) - (1 + 0 + 2^2 + 1)) / (10^2 + 10^2)
  agreement versus champion: 1 / 4
