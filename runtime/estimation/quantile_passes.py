"""Finds the values near each group's quantile without sorting, or gathering, all the others.

A histogram shows between which of a few thousand values the quantile and its bounds must lie. A second pass takes the
distinct values there, and the answer is exact.
"""

from collections.abc import Hashable, Mapping
from itertools import pairwise

import numpy as np

from evalpact.metrics.metric import Array, divide
from evalpact.metrics.quantiles import Ordered, Window
from evalpact.runtime.batch import WEIGHT, Batch, weights_of
from evalpact.runtime.estimation.ladder import distinct
from evalpact.runtime.estimation.search import Rungs, score_keys
from evalpact.runtime.spool import Spool, starts_run
from evalpact.runtime.tally import groups_of

_MOST_EDGES = 4096
_MOST_CELLS = 2**21  # in one slice's histogram
# The window reaches this many standard errors of a rank to each side, and this many units more for the tails.
_ERRORS, _UNITS = 8, 40
_BUCKET = "bucket"


def near_quantile(
    rows: Spool, column: Hashable, share: float, units: Mapping[str | None, Array]
) -> dict[str | None, Ordered]:
    """For each slice that `units` has, the values round each group's quantile."""
    wanted = min(_MOST_EDGES, _MOST_CELLS // max(map(len, units.values())) // 2)
    stride = max(1, rows.rows // wanted)
    edges = distinct(rows.scan(lambda batch: -batch[column][::stride].astype(float)))
    ladder, buckets = Rungs.of_scores(edges[::-1]), 2 * len(edges) + 1
    rows = rows.extend(lambda batch: {_BUCKET: ladder.steps(score_keys(-batch[column]))})
    return {name: _of_slice(rows, column, name, buckets, share, each) for name, each in units.items()}


def _of_slice(rows: Spool, column: Hashable, name: str | None, buckets: int, share: float, units: Array) -> Ordered:
    size = len(units)

    def cells(batch: Batch) -> Array:
        return groups_of(batch, name).astype(np.intp) * buckets + batch[_BUCKET]

    (weights,) = rows.add_up(size * buckets, lambda batch: (cells(batch), [weights_of(batch)]))
    weights = weights.reshape(size, buckets)
    reached = np.cumsum(weights, axis=1)
    totals = reached[:, -1]
    reach = _ERRORS * np.sqrt(divide(np.array(share * (1 - share)), units)) + divide(np.array(_UNITS), units)
    before = reached < ((share - reach) * totals)[:, None]
    inside = (~before & (reached - weights <= ((share + reach) * totals)[:, None])).ravel()

    def window(batch: Batch) -> tuple[Array, ...]:
        weights = weights_of(batch)
        places = np.flatnonzero(inside.take(cells(batch)) & (weights > 0))
        runs = _runs(groups_of(batch, name)[places], batch[column][places], weights[places], np.ones(len(places)))
        return *runs, *_ends(batch, column, name, size)

    *runs, firsts, lasts = zip(*rows.scan(window), strict=True)
    groups, values, each, counts = _runs(*map(np.concatenate, runs))
    first, last = np.min(firsts, axis=0).imag, np.max(lasts, axis=0).imag
    below, spans = (weights * before).sum(axis=1), pairwise(np.searchsorted(groups, np.arange(size + 1)).tolist())
    return Ordered(
        [
            Window(values[a:b], each[a:b], counts[a:b], below[group], totals[group], (first[group], last[group]))
            for group, (a, b) in enumerate(spans)
        ]
    )


def _runs(groups: Array, values: Array, weights: Array, counts: Array) -> tuple[Array, Array, Array, Array]:
    """In order, with equal rows counted. Equal values go by their weight, so that row order changes nothing."""
    order = np.lexsort((weights, values, groups))
    groups, values, weights = groups[order], values[order], weights[order]
    starts = np.flatnonzero(starts_run(groups) | starts_run(values) | starts_run(weights))
    return groups[starts], values[starts], weights[starts], np.add.reduceat(counts[order], starts)


def _ends(batch: Batch, column: Hashable, name: str | None, size: int) -> tuple[Array, Array]:
    """Each group's first and last row in that order, as value + i·weight, since NumPy orders such numbers likewise."""
    lowest, highest = np.full(size, complex(np.inf, 1)), np.full(size, complex(-np.inf, 1))
    if WEIGHT in batch:
        weighty = batch[WEIGHT] > 0
        groups, rows = groups_of(batch, name)[weighty], (batch[column] + 1j * batch[WEIGHT])[weighty]
        np.minimum.at(lowest, groups, rows)
        np.maximum.at(highest, groups, rows)
    return lowest, highest
