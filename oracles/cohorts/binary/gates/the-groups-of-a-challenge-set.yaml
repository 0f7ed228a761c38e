about: A challenge set's groups are its own, have no floor however small they are, and meet a gate by their value.
when: [gates.challenge, gates.slice]
contract:
  models: {candidate: {score: score, threshold: 0.5}}
  slices: {trick: trick}
  challenges: {attacks: {path: attacks.csv}}
  metrics: [recall]
  gates:
    - {name: met, metric: recall, challenge: attacks, slice: trick, at_least: 0.5}
    - {name: missed, metric: recall, challenge: attacks, slice: trick, at_least: 0.6}
rows: |
  label, score, trick
  yes,   0.1,   plain
files:
  attacks.csv: |
    repeat, label, score, trick
    4,      yes,   0.9,   old
    1,      yes,   0.9,   new
    1,      yes,   0.1,   new
expect:
  recall on attacks: (4 + 1) / (4 + 1 + 1)
  recall in trick new on attacks: 1 / (1 + 1)
  recall in trick plain on attacks: absent
  gate met: pass
  gate missed: fail
  gate missed, deciding group: new
