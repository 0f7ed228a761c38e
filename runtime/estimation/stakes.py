"""What is at stake in an amount: what the rows could have added, had their decisions or labels gone another way.

Twenty positives that were all caught say little about the cost, if each would have cost 1,000 when missed.
"""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import Literal

import numpy as np

from evalpact.compiler.plan import Refusal
from evalpact.metrics.metric import Array, Metric, Ratio
from evalpact.runtime.batch import UNIT, WEIGHT, Batch
from evalpact.runtime.estimation.fit import CANDIDATE, Scene
from evalpact.runtime.measures import reads_decision
from evalpact.runtime.tally import Sizes, groups_of

Chance = Literal["decision", "label"] | None  # what could have gone another way


@dataclass(frozen=True)
class Stake:
    """For one term, in each group. All are weighted, and all are 0 if the term could not have been otherwise."""

    below: Array  # the furthest below 0 that one row could have been
    above: Array
    by_chance: Array  # the term's sum if each row's way were drawn by lot; only where there are units

    def __add__(self, other: "Stake") -> "Stake":
        below, above = np.maximum(self.below, other.below), np.maximum(self.above, other.above)
        return Stake(below, above, self.by_chance + other.by_chance)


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
    try:
        return scene.rows.total(partial(_of_batch, scene, metric, ratio, _hangs_on(scene, metric)))
    except Refusal:  # a measure's SQL need not have a value for what did not happen
        return scene.rows.total(partial(_of_batch, scene, metric, ratio, None))


def _hangs_on(scene: Scene, metric: Metric) -> Chance:
    if (measure := scene.measure(metric)) is None:
        return "decision" if "flags" in metric.needs else "label"
    if reads_decision(measure):
        return "decision"
    return "label" if any(value.scope == "label" for value in measure.inputs) else None


def _of_batch(scene: Scene, metric: Metric, ratio: Ratio, chance: Chance, batch: Batch) -> Survey:
    models, is_measure = scene.models_with(metric), scene.measure(metric) is not None
    # Prices are the contract's, so every model has the candidate's stakes in them.
    distinct = models if is_measure or chance == "label" else models[:1]
    ways_of = scene.judge.ways_of_measure if is_measure else scene.judge.other_ways
    others = list(ways_of(batch, chance)) if chance else []
    ways = {
        model.name: [
            replace(scene, judge=judge).terms(rows, model, ratio.terms)
            for judge, rows in others or [(scene.judge, batch)]
        ]
        for model in distinct
    }

    stakes: dict[tuple[Hashable, str], dict[str | None, Stake]] = {}
    for term in {ratio.amount, ratio.per} - {"rows"} if others else ():
        amounts = {model: [way[term] for way in own] for model, own in ways.items()}
        stakes |= {(model, term): _stake(own, batch, scene.sizes) for model, own in amounts.items()}
        for other in (model.name for model in models[1:]):
            stakes.setdefault((other, term), stakes[CANDIDATE, term])
            if chance == "label":
                gaps = list(map(np.subtract, amounts[CANDIDATE], amounts[other]))
                stakes[(CANDIDATE, other), term] = _stake(gaps, batch, scene.sizes)

    seen = [(way[ratio.amount], way[ratio.per]) for own in ways.values() for way in own]
    return Survey(
        stakes={name: {key: each[name] for key, each in stakes.items()} for name in scene.sizes},
        never_negative=all(amount.min() >= 0 and per.min() >= 0 for amount, per in seen),
        all_or_nothing=is_measure and all(np.all((amount == 0) | (amount == per)) for amount, per in seen),
        counts_rows=is_measure and all(np.all((per == 0) | (per == 1)) for _, per in seen),
    )


def _stake(ways: Sequence[Array], batch: Batch, sizes: Sizes) -> dict[str | None, Stake]:
    """For each slice, from what each row would add under each way."""
    if WEIGHT in batch:
        ways = [way * batch[WEIGHT] for way in ways]
    least, most = reduce(np.minimum, ways), reduce(np.maximum, ways)
    # A row that is the same every way has nothing at stake, however large its amount.
    if (same := least == most).any():
        least, most = np.where(same, 0, least), np.where(same, 0, most)
    below = -least if least.min() < 0 else None
    mean = np.mean(ways, axis=0) if UNIT in batch else None
    stakes = {}
    for name, size in sizes.items():
        groups = groups_of(batch, name)
        stakes[name] = Stake(
            below=np.zeros(size) if below is None else largest(below, groups, size),
            above=largest(most, groups, size),
            by_chance=np.zeros(size) if mean is None else np.bincount(groups, mean, size),
        )
    return stakes


def largest(amounts: Array, groups: Array, size: int) -> Array:
    """In each group, and at least 0."""
    if size == 1:  # far quicker
        return np.array([amounts.max(initial=0)], float)
    found = np.zeros(size)
    np.maximum.at(found, groups, amounts)
    return found
