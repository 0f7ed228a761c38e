about: The three days have 2, 3 and 2 flags. A day runs from midnight up to the next midnight.
explains: [peak_daily_flags]
contract:
  time: {column: time, from: 2030-03-01}
  models: {candidate: {score: score, threshold: 0.5}}
rows: |
  label, score, time
  no,    0.9,   2030-03-01 00:00:00
  yes,   0.9,   2030-03-01 23:59:59
  yes,   0.9,   2030-03-02 00:00:00
  no,    0.9,   2030-03-02 12:00:00
  no,    0.1,   2030-03-02 13:00:00
  yes,   0.9,   2030-03-02 23:59:59
  no,    0.9,   2030-03-03 00:00:00
  no,    0.9,   2030-03-03 12:00:00
expect:
  peak_daily_flags: max(2, 3, 2)
  peak_daily_flags, better: lower
