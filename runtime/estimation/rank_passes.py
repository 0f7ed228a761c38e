"""The two passes behind metrics of rank: one counts the rows on each step, and one adds up their influence."""

from collections.abc import Hashable, Mapping, Sequence

import numpy as np

from evalpact.metrics.metric import Array, Metric, Ranked, RankedValue, Steps
from evalpact.metrics.moments import Moments
from evalpact.runtime.batch import LABEL, Batch, Columns, weights_of
from evalpact.runtime.estimation.fit import Scene
from evalpact.runtime.estimation.ladder import distinct, step_column
from evalpact.runtime.estimation.search import Rungs
from evalpact.runtime.spool import Spool
from evalpact.runtime.tally import groups_of, tally

# A row is a negative just above a rung, a negative on it, or a positive on it. Nearly all are of the first kind, so
# each kind's cells lie together, where the processor's cache can hold them.
_KINDS = 3


def rank_slice(
    scene: Scene, metrics: Sequence[Metric], name: str | None, size: int
) -> tuple[dict[Hashable, Array], Moments]:
    """Each group's values and the moments of the rows' influences, both by (model, metric)."""
    rows = scene.rows
    values: dict[Hashable, Array] = {}
    influences: dict[str, Array] = {}  # for each model, [cell, metric]
    for model in scene.models_with(metrics[0]):
        rows, steps = count_steps(rows, model.name, name, size)
        influences[model.name] = np.empty((_KINDS * len(steps.positives) // 2, len(metrics)))
        for place, metric in enumerate(metrics):
            assert isinstance(metric.estimator, Ranked)
            found = metric.estimator.function(steps)
            values[model.name, metric.name] = found.value
            influences[model.name][:, place] = influence_by_cell(found)
            del found  # before the next is made, as each may be hundreds of megabytes
        del steps

    def of_rows(batch: Batch) -> Mapping[Hashable, Array]:
        return {
            (model, metric.name): column
            for model, influence in influences.items()
            for metric, column in zip(metrics, influence.take(batch["cell", model], axis=0).T, strict=True)
        }

    return values, tally(rows, {name: size}, list(values), of_rows)[name]


def count_steps(rows: Spool, model: str, name: str | None, size: int) -> tuple[Spool, Steps]:
    """Each group has a ladder of its own, with only its own positives as rungs. A cell is a kind of row and a rung."""
    step_bits = (max(rows.scan(lambda batch: int(batch[step_column(model)].max()))) + 1).bit_length()

    def keys(batch: Batch, which: Array | slice) -> Array:
        groups = np.left_shift(groups_of(batch, name)[which], step_bits, dtype=np.int64)
        groups |= batch[step_column(model)][which]
        return groups.view(np.uint64)

    # Each group's ladder closes with a rung below all its rows, so that no step spans two groups.
    firsts = np.arange(size + 1, dtype=np.uint64) << np.uint64(step_bits)
    rungs = distinct(
        [firsts[1:] - np.uint64(1), *rows.scan(lambda batch: keys(batch, np.flatnonzero(batch[LABEL] == 1)))]
    )
    ladder = Rungs.of(rungs, size, step_bits)

    def cells(batch: Batch) -> Columns:
        cells, on_rung = ladder.find(keys(batch, slice(None)))
        tied = np.flatnonzero(on_rung)
        cells[tied] += len(rungs) * (1 + (batch[LABEL][tied] == 1))
        return {("cell", model): cells}

    rows = rows.extend(cells)
    (weights,) = rows.add_up(_KINDS * len(rungs), lambda batch: (batch["cell", model], [weights_of(batch)]))
    positives, negatives = np.zeros((2, 2 * len(rungs)))
    negatives[::2], negatives[1::2], positives[1::2] = weights.reshape(_KINDS, -1)
    return rows, Steps(positives, negatives, starts=2 * np.searchsorted(rungs, firsts[:-1]))


def influence_by_cell(found: RankedValue) -> Array:
    influence = np.concatenate(
        [found.negative_influence[::2], found.negative_influence[1::2], found.positive_influence[1::2]]
    )
    influence[np.isnan(influence)] = 0  # in a group where the metric is undefined
    return influence
