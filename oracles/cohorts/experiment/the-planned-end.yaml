about: >-
  The gate allows a loss of 0.3, so the plan is for two equal rates of 0.5. That takes 44 units in each arm, which are
  there, and the rows span exactly the 7 days asked for.
when: [experiment.primary or experiment.min_duration]
contract:
  time: {column: time}
  experiment:
    primary: {metric: rate, baseline: 0.5, detect: 0.3}
    min_duration: 7d
  metrics: [rate]
  gates:
    - {name: not much worse, metric: rate, versus: control, at_least: -0.3}
rows: |
  repeat, arm, won, time
  22,     new, 1,   2030-01-01 12:00
  22,     new, 0,   2030-01-02 12:00
  22,     old, 1,   2030-01-03 12:00
  22,     old, 0,   2030-01-08 12:00
let: {z: 1.959963984540, z_power: 0.841621233573}
expect:
  decision, units planned: ceil((z + z_power)^2 * 2 * 0.5 * 0.5 / 0.3^2)
  check sample_size: pass
  check duration, value: 8 - 1
  verdict: pass
  decision: adopt
  decision, days to wait: absent
