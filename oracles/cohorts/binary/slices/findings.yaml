about: >-
  Recall is 20 of 20 in one shop and 1 of 20 in another, which no chance explains. A higher miss rate is worse, a flag
  rate is neither better nor worse, and a group under the floor is never a finding. A town is set against both the
  others together: the east's 20 of 20 against 2 of 33, and the west's 1 of 32 against 21 of 21.
when: [slices]
contract:
  models: {candidate: {score: score, threshold: 0.5}}
  slices: {shop: shop, town: town}
  support: {rows: 20}
  metrics: [recall]
rows: |
  repeat, label, score, shop,  town
  20,     yes,   0.9,   good,  east
  1,      yes,   0.9,   bad,   west
  19,     yes,   0.1,   bad,   west
  12,     yes,   0.1,   small, west
  1,      yes,   0.9,   small, north
expect:
  recall in shop good, finding: better
  recall in shop bad, finding: worse
  recall in shop small, finding: absent
  recall in town east, finding: better
  recall in town west, finding: worse
  false_negative_rate in shop bad, finding: worse
  flag_rate in shop bad, finding: absent
