"""A metric of all the classes, with intervals from each row's influence on it."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from evalpact.metrics.intervals.apart import Apart, values_apart
from evalpact.metrics.intervals.evidence import FEWEST_UNITS, Evidence, Interval
from evalpact.metrics.intervals.paired import paired_evidence
from evalpact.metrics.intervals.skewed import score_interval
from evalpact.metrics.metric import Array, divide
from evalpact.metrics.moments import Direction, Moments, less, pairs_of
from evalpact.runtime.estimation.averages import Average
from evalpact.runtime.estimation.fit import CANDIDATE, Estimate, Fit
from evalpact.runtime.tasks.multiclass.standing import Standing


def squares_of(keys: Sequence[Hashable]) -> list[frozenset[Hashable]]:
    """What a tally of influences needs beside them, to show their skew."""
    return [pair for key in keys for pair in pairs_of([key])]


def class_adder(groups: Array, classes: Array, counted: Array, shape: tuple[int, int]) -> Callable[[Array], Array]:
    """From weights [row, resample] to the counted rows' totals [group, resample, class]. `shape` is [group, class]."""
    from scipy.sparse import csr_array

    places = np.ravel_multi_index((groups, classes), shape), np.arange(len(groups))
    adder = csr_array((counted * 1.0, places), (shape[0] * shape[1], len(groups)))
    return lambda weights: (adder @ weights).reshape(*shape, -1).swapaxes(1, 2)


@dataclass(frozen=True, kw_only=True)
class ClassFit(Average):
    standings: Mapping[str, Standing]  # by model
    rest: Standing  # the candidate's, on all the other groups together
    moments: Moments  # of the rows' influences, by (model, metric)

    def estimate(self, model: str) -> Estimate:
        standing = self.standings[model]
        interval = self._supported(self.interval(self._evidence(model)), standing.support)
        return Estimate(value=standing.value, support=standing.support, limits=self.metric.limits, interval=interval)

    def interval(self, evidence: Evidence) -> Interval:
        return score_interval(evidence)

    def paired(self, other: str, factor: Array) -> Interval:
        ours, theirs = self._evidence(CANDIDATE), self._evidence(other)
        first, second = self._direction(CANDIDATE), self._direction(other)
        # The difference hides as large a share of its variance as the two values do.
        seen = self.moments.variance(first) + self.moments.variance(second)
        hiding = np.fmax(divide(ours.variance + theirs.variance, seen), 1)
        variance = self.moments.variance(less(first, factor, second)) * hiding
        interval = replace(score_interval(paired_evidence(ours, theirs, factor, variance)), method="paired score")
        return self._supported(interval, np.minimum(self.standings[CANDIDATE].support, self.standings[other].support))

    def against_rest(self, whole: Fit) -> Apart:
        """Units in the rest are taken to vary as those of the whole cohort do."""
        assert isinstance(whole, ClassFit)
        own, cohort = self._evidence(CANDIDATE), whole._evidence(CANDIDATE)
        units = np.where(self.rest.support < FEWEST_UNITS, 0, np.minimum(self.rest.units, cohort.units))
        variance = divide(cohort.variance * cohort.units, units)
        rest = replace(own, value=self.rest.value - self.rest.lift, units=units, variance=variance, lift=0.0)
        return values_apart(replace(own, value=own.value - own.lift, lift=0.0), rest)

    def support_if_perfect(self) -> Array | None:
        return self.standings[CANDIDATE].support_if_perfect

    def undefined_parts(self, model: str) -> Array:
        return self.standings[model].undefined_parts

    def spoilt(self) -> Array | None:
        return self.standings[CANDIDATE].spoilt

    def _direction(self, model: str) -> Direction:
        return {(model, self.metric.name): np.ones(len(self.groups))}

    def _evidence(self, model: str) -> Evidence:
        standing, direction = self.standings[model], self._direction(model)
        variance = self.moments.variance(direction) * standing.units / np.maximum(standing.units - 1, 1)
        return Evidence(
            value=standing.value,
            limits=self.metric.limits,
            units=standing.units,
            variance=variance + standing.hidden_variance,
            imagined=standing.imagined,
            lean=self.moments.big_units(direction)[0],
            lift=standing.lift,
        )

    @staticmethod
    def _supported(interval: Interval, support: Array) -> Interval:
        return replace(interval, too_few=interval.too_few | (support < FEWEST_UNITS))
