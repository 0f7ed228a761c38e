"""What is at stake in an amount: what the rows could have added, had their decisions or labels gone another way.

Twenty positives that were all caught say little about the cost, if each would have cost 1,000 when missed.
"""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import Literal

import numpy as np

from evalpact.compiler.plan import Model, Refusal
from evalpact.metrics.metric import Array, Metric, Ratio
from evalpact.runtime.batch import UNIT, WEIGHT, Batch
from evalpact.runtime.estimation.fit import CANDIDATE, Scene
from evalpact.runtime.measures import reads_decision
from evalpact.runtime.tally import groups_of


@dataclass(frozen=True)
class Stake:
    """For one term, in each group. All are weighted, and all are 0 if the term could not have been otherwise."""

    below: Array  # the furthest below 0 that one row could have been
    above: Array
    by_chance: Array  # the term's sum if each row's way were drawn by lot; only where there are units

    def __add__(self, other: "Stake") -> "Stake":
        below, above = np.maximum(self.below, other.below), np.maximum(self.above, other.above)
        return Stake(below, above, self.by_chance + other.by_chance)

    def moves(self, slope: Array) -> Array:
        """How far one row could move a value that has this slope: down, and up."""
        return np.where(slope < 0, [self.above, self.below], [self.below, self.above]) * np.abs(slope)


# By model and term. Under a pair of models is the first one's term less the other's, if a row's label moves both.
Stakes = Mapping[tuple[Hashable, str], Stake]


@dataclass(frozen=True)
class Survey:
    """What a ratio's rows are like, as they were and as they could have been."""

    stakes: dict[str | None, Stakes]  # by slice
    never_negative: bool
    all_or_nothing: bool  # each row's amount is 0 or its `per`
    counts_rows: bool  # each row's `per` is 0 or 1

    def __add__(self, other: "Survey") -> "Survey":
        return Survey(
            {name: {key: own[key] + other.stakes[name][key] for key in own} for name, own in self.stakes.items()},
            self.never_negative and other.never_negative,
            self.all_or_nothing and other.all_or_nothing,
            self.counts_rows and other.counts_rows,
        )


def survey(scene: Scene, metric: Metric, ratio: Ratio) -> Survey:
    def under(chance: Literal["decision", "label"] | None) -> Survey:
        return scene.rows.total(partial(_of_batch, scene, metric, ratio, chance))

    try:
        return under(_hangs_on(scene, metric))
    except Refusal:  # a measure's SQL need not have a value for what did not happen
        return under(None)


def _hangs_on(scene: Scene, metric: Metric) -> Literal["decision", "label"] | None:
    if (measure := scene.measure(metric)) is None:
        return "decision" if "flags" in metric.needs else "label"
    if reads_decision(measure):
        return "decision"
    return "label" if any(value.scope == "label" for value in measure.inputs) else None


def _of_batch(
    scene: Scene, metric: Metric, ratio: Ratio, chance: Literal["decision", "label"] | None, batch: Batch
) -> Survey:
    def other_ways(model: Model) -> Iterator[dict[str, Array]]:
        ways_of = scene.judge.ways_of_measure if is_measure else scene.judge.other_ways
        for judge, rows in ways_of(batch, chance) if chance else ():
            yield replace(scene, judge=judge).terms(rows, model, ratio.terms)

    models, is_measure = scene.models_with(metric), scene.measure(metric) is not None
    # Prices are the contract's, so every model has the candidate's stakes in them.
    distinct = models if is_measure or chance == "label" else models[:1]
    ways = {model.name: list(other_ways(model)) for model in distinct}
    lines: dict[tuple[Hashable, str], list[Array]] = {}
    for model, own in ways.items():
        for term in {ratio.amount, ratio.per} - {"rows"} if own else ():
            lines[model, term] = [way[term] for way in own]
            if chance == "label" and model != CANDIDATE:
                lines[(CANDIDATE, model), term] = list(map(np.subtract, lines[CANDIDATE, term], lines[model, term]))
    found = {key: _stake(each, batch, scene) for key, each in lines.items()}
    for other in models[len(distinct) :]:
        found |= {(other.name, term): found[CANDIDATE, term] for _, term in lines}

    seen = [way for model in distinct for way in ways[model.name] or [scene.terms(batch, model, ratio.terms)]]
    rows = [(way[ratio.amount], way[ratio.per]) for way in seen]
    return Survey(
        stakes={name: {key: each[name] for key, each in found.items()} for name in scene.sizes},
        never_negative=all(amount.min() >= 0 and per.min() >= 0 for amount, per in rows),
        all_or_nothing=is_measure and all(np.all((amount == 0) | (amount == per)) for amount, per in rows),
        counts_rows=is_measure and all(np.all((per == 0) | (per == 1)) for _, per in rows),
    )


def _stake(ways: Sequence[Array], batch: Batch, scene: Scene) -> dict[str | None, Stake]:
    """For each slice."""
    if WEIGHT in batch:
        ways = [way * batch[WEIGHT] for way in ways]
    least, most = reduce(np.minimum, ways), reduce(np.maximum, ways)
    # A row that is the same every way has nothing at stake, however large its amount.
    if (same := least == most).any():
        least, most = np.where(same, 0, least), np.where(same, 0, most)
    sides = [-least if least.min() < 0 else None, most]
    mean = np.mean(ways, axis=0) if UNIT in batch else None
    stakes = {}
    for name, size in scene.sizes.items():
        groups, peaks = groups_of(batch, name), np.zeros((2, size))
        for peak, side in zip(peaks, sides, strict=True):
            if side is not None and size == 1:
                peak[0] = side.max(initial=0)
            elif side is not None:
                np.maximum.at(peak, groups, side)
        stakes[name] = Stake(peaks[0], peaks[1], np.zeros(size) if mean is None else np.bincount(groups, mean, size))
    return stakes
