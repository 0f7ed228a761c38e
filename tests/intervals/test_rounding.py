"""Amounts that differ by a sliver of their size, where rounding takes the evidence of skew."""

import numpy as np
import pandas as pd
import pytest
from evaluating import entry
from predicting import regress

ROWS = 20_000


@pytest.mark.parametrize("gain", [1, 1e-2, 1e-3, 1e-6])
def test_a_gain_on_four_rows_is_not_shown_to_be_real_however_small_it_is(gain):
    errors = 1 + np.random.default_rng(0).lognormal(size=ROWS)
    rows = pd.DataFrame({"y": 0.0, "new": errors, "old": errors + gain * (np.arange(ROWS) < 4)})
    results = regress(
        rows,
        models="{candidate: {prediction: new}, old: {prediction: old}}",
        gates="[{metric: mae, versus: old, at_most: 0}]",
    )
    assert results.verdict == "inconclusive"


@pytest.mark.parametrize("offset", [1e3, 1e4, 1e5, 1e6])
def test_adding_a_constant_to_a_skewed_amount_never_narrows_its_interval(offset):
    amounts = np.random.default_rng(0).lognormal(size=200)

    def reach(values):
        rows = pd.DataFrame({"y": 0.0, "new": 1.0, "amount": values})
        found = entry(regress(rows, measures="{spent: {mean: amount}}", metrics="[spent]"), "spent")
        return np.array([found.value - found.low, found.high - found.value])

    assert (reach(amounts + offset) >= 0.99 * reach(amounts)).all()
