about: >-
  Of ten values, the median's interval runs from the second to the ninth: 20 to 90 round 55 for the candidate, and 2 to
  9 round 4.5 for the champion. The same five rows are slow for both, but three of the champion's values are equal, so
  its median moves in jumps and no correlation is counted. The reaches are added in squares.
when: [measures.quantile, models.1]
contract:
  models:
    candidate: {score: score, columns: {delay: new}}
    champion: {score: score, columns: {delay: old}}
  measures:
    median: {quantile: 0.5, of: delay}
  metrics: [median]
rows: |
  label, score, new, old
  yes,   0.9,   10,  1
  yes,   0.9,   20,  2
  yes,   0.9,   30,  3
  yes,   0.9,   40,  3
  yes,   0.9,   50,  3
  no,    0.1,   60,  6
  no,    0.1,   70,  7
  no,    0.1,   80,  8
  no,    0.1,   90,  9
  no,    0.1,   100, 10
expect:
  median versus champion, low: 55 - 4.5 - sqrt((55 - 20)^2 + (9 - 4.5)^2)
  median versus champion, high: 55 - 4.5 + sqrt((90 - 55)^2 + (4.5 - 2)^2)
