about: >-
  Forty rows of one unit, which are read all at once, on one day. The top 25 are the 24 positives at 0.9 and the one
  at 0.8. The day's single flag goes to the highest of the other model's scores, which is that same row.
when: [models.top, data.unit]
contract:
  data: {unit: unit}
  time: {column: time, from: 2030-03-01}
  models: {candidate: {score: score, top: 25}, daily: {score: other, top: 1/day}}
  metrics: [tp, fp]
rows: |
  repeat, label, score, other, unit, time
  14,     no,    0.1,   0.1,   a,    2030-03-01
  24,     yes,   0.9,   0.1,   a,    2030-03-01
  1,      no,    0.7,   0.1,   a,    2030-03-01
  1,      yes,   0.8,   0.9,   a,    2030-03-01
expect:
  tp: 24 + 1
  fp: 0
  tp of daily: 1
  fp of daily: 0
