"""A forecast is the rows of one series from one origin. MASE is an average over forecasts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from evalpact.compiler.plan import Refusal
from evalpact.metrics.forecast import OverForecasts
from evalpact.metrics.intervals.evidence import Interval
from evalpact.metrics.metric import Array, Metric
from evalpact.runtime.batch import ROW, Batch, Columns, weights_of
from evalpact.runtime.estimation.averages import Average
from evalpact.runtime.estimation.fit import Fits, Scene
from evalpact.runtime.spool import starts_run
from evalpact.runtime.tally import groups_of
from evalpact.runtime.tasks.regression.fits import FunctionOfRatio, fit_within
from evalpact.runtime.tasks.regression.terms import SCALE, VOTE

SERIES = "series"
ORIGIN = "origin"  # 0 where the contract has none
PERIOD = "period"

Repeat = tuple[int, int, float]  # the later row, the earlier row and their period


def first_repeat(rows: Array, periods: Array, *others: Array) -> Repeat | None:
    """The first row that is like an earlier one in all these columns."""
    order = np.lexsort((rows, periods, *others))
    repeats = np.flatnonzero(~np.any([starts_run(column[order]) for column in (periods, *others)], axis=0))
    if not len(repeats):
        return None
    place = repeats[rows[order[repeats]].argmin()]
    return int(rows[order[place]]), int(rows[order[place - 1]]), float(periods[order[place]])


def repeat_in_batch(batch: Batch) -> Repeat | None:
    return first_repeat(batch[ROW], batch[PERIOD], batch[ORIGIN], batch[SERIES])


def repeat_refusal(repeat: Repeat, place: Callable[[int], str], name: Callable[[float], str], rule: str) -> Refusal:
    later, earlier, period = repeat
    return Refusal(
        f"{place(later)}: period {name(period)} of this series is repeated; it is also at {place(earlier)}. {rule} "
        "Remove one of them, or add the column that tells them apart to forecast.series."
    )


def votes(slices: Sequence[str | None], batch: Batch) -> Columns:
    """For each slice, a row's share of its forecast's rows in its group. The batch holds whole series."""
    order = np.lexsort((batch[ORIGIN], batch[SERIES]))
    forecasts = np.empty(len(order), np.int64)
    forecasts[order] = np.cumsum(starts_run(batch[SERIES][order]) | starts_run(batch[ORIGIN][order]))
    counts = weights_of(batch) > 0
    columns: Columns = {}
    for name in slices:
        _, parts = np.unique(groups_of(batch, name).astype(np.int64) << 32 | forecasts, return_inverse=True)
        columns[VOTE, name] = counts / np.maximum(np.bincount(parts, counts), 1)[parts]
    return columns


def fit_over_forecasts(scene: Scene, metrics: Sequence[Metric]) -> Fits:
    (metric,) = metrics
    assert isinstance(metric.estimator, OverForecasts)

    def own_votes(name: str | None, batch: Batch) -> Columns:
        return {VOTE: batch[VOTE, name]}

    def unscaled(name: str | None, batch: Batch) -> tuple[Array, list[Array]]:
        return groups_of(batch, name), [batch[VOTE, name] * np.isinf(batch[SCALE])]

    return {
        (metric.name, name): ScaledFit(
            **fit_within(scene, name, partial(own_votes, name), metric, metric.estimator.ratio),
            unscaled=np.rint(scene.rows.add_up(size, partial(unscaled, name))[0]),
        )
        for name, size in scene.sizes.items()
    }


@dataclass(frozen=True, kw_only=True)
class ScaledFit(FunctionOfRatio, Average):
    unscaled: Array  # each group's forecasts that have no scale

    def function(self, ratio: Array) -> Array:
        return ratio

    def paired(self, other: str, factor: Array) -> Interval:
        return self.ratio.paired(other, factor)

    def undefined_parts(self, model: str) -> Array:
        return self.unscaled
