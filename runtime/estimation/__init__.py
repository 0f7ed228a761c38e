"""Rows to estimates with intervals.

`table.py` picks the passes for each kind of estimator. They give a `Fit` (`fit.py`): one metric on one slice, with an
entry in every array for each group. Most metrics are functions of sums, and go this way:

1. `sum_passes.py` tallies their terms, and `sum_table.py` picks the class: `counts.py` or `amounts.py`, on `sums.py`.
2. The class turns the tally into `Evidence`: the value, its variance, and the size of an outcome that was not seen.
   `stakes.py` finds that size for amounts, and `moving_cuts.py` adds the variance of a `top` cut.
3. A method in `metrics/intervals` turns the evidence into an `Interval`, which gives bounds at any level.

Quantiles and metrics of rank have passes of their own. `relative.py` works on any fit.
"""
