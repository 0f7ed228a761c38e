about: >-
  Of ten values, the median's interval runs from the second to the ninth: 35 each way for the candidate, and 3.5 for the
  champion. The same five rows are slow for both. But the champion has two equal values within four places of its median,
  at the low end in one measure and at the high end in the other. A median among ties moves in jumps, so no correlation
  is counted, and the reaches are added in squares.
when: [measures.quantile, models.1]
contract:
  models:
    candidate: {score: score, columns: {delay: new, size: new}}
    champion: {score: score, columns: {delay: old_delay, size: old_size}}
  measures:
    tied_low: {quantile: 0.5, of: delay}
    tied_high: {quantile: 0.5, of: size}
  metrics: [tied_low, tied_high]
rows: |
  label, score, new, old_delay, old_size
  yes,   0.9,   10,  2,         1
  yes,   0.9,   20,  2,         2
  yes,   0.9,   30,  3,         3
  yes,   0.9,   40,  4,         4
  yes,   0.9,   50,  5,         5
  no,    0.1,   60,  6,         6
  no,    0.1,   70,  7,         7
  no,    0.1,   80,  8,         8
  no,    0.1,   90,  9,         9
  no,    0.1,   100, 10,        9
expect:
  tied_low versus champion, low: 55 - 5.5 - sqrt(35^2 + 3.5^2)
  tied_high versus champion, high: 55 - 5.5 + sqrt(35^2 + 3.5^2)
