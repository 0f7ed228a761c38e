about: >-
  Series a is forecast from origin 3, up to which it changed by 1 and 3. Series b is forecast from origin 4, up to which
  it changed by 4 and 6. The two rows of a share one vote, and the row of b has another.
when: [forecast.origin, metrics = mase]
contract:
  forecast: {series: series, period: period, origin: origin, season: 1, history: history.csv}
rows: |
  series, origin, period, actual, predicted
  a,      3,      4,      15,     17
  a,      3,      5,      16,     26
  b,      4,      5,      32,     33
files:
  history.csv: |
    series, period, actual
    a,      1,      10
    a,      2,      11
    a,      3,      14
    b,      2,      20
    b,      3,      24
    b,      4,      30
expect:
  mase: ((2 + 10) / 2 / ((1 + 3) / 2) + 1 / ((4 + 6) / 2)) / 2
