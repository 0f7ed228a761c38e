"""A metric of both arms. They share no unit, so differences are unpaired."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

from evalpact.compiler.plan import Model, Support
from evalpact.compiler.tasks.experiment import CONTROL, ExperimentPlan
from evalpact.metrics.intervals.apart import Apart
from evalpact.metrics.intervals.evidence import Interval, normal_critical
from evalpact.metrics.intervals.paired import combined_interval
from evalpact.metrics.metric import Array, Metric, Ratio, divide
from evalpact.metrics.planning import LEAST_CHANCE, split_errors
from evalpact.runtime.batch import Batch
from evalpact.runtime.entries import above_floor
from evalpact.runtime.estimation.amounts import AmountFit
from evalpact.runtime.estimation.counts import ShareFit
from evalpact.runtime.estimation.fit import CANDIDATE, Estimate, Fit, Fits, Reweigh, Scene
from evalpact.runtime.tasks.experiment.arms import fit_arm, in_arm
from evalpact.runtime.tasks.experiment.census import units_in_groups


def fit_arms(scene: Scene, metrics: Sequence[Metric]) -> Fits:
    fits = {arm.name: fit_arm(scene, arm, metrics) for arm in scene.plan.models}
    both, units = _BothArms(**vars(scene)), units_in_groups(scene)
    return {
        (metric, name): ArmsFit(
            scene=both,
            metric=replace(fit.metric, undefined_when=f"an arm has no rows, or {fit.metric.undefined_when}"),
            groups=fit.groups,
            rows=fit.rows,
            arms=_of_one_kind({arm: own[metric, name] for arm, own in fits.items()}),
            units=units[name],
        )
        for (metric, name), fit in fits[CANDIDATE].items()
    }


def _of_one_kind(arms: Mapping[str, Fit]) -> Mapping[str, Fit]:
    """An arm whose amounts are all 0 looks like a share. Beside an arm with other amounts, it is none."""
    if not any(isinstance(fit, AmountFit) for fit in arms.values()):
        return arms
    return {
        arm: fit.recast(AmountFit, estimator=fit.metric.estimator, stakes={}, never_negative=False)
        if isinstance(fit, ShareFit)
        else fit
        for arm, fit in arms.items()
    }


class _BothArms(Scene):
    def same_for_all(self, metric: Metric) -> bool:
        return False


@dataclass(frozen=True, kw_only=True)
class ArmsFit(Fit):
    arms: Mapping[str, Fit]
    units: Array  # [arm, group], with the candidate first

    def rows_of(self, model: str) -> Array:
        return self.arms[model].rows

    def estimate(self, model: str) -> Estimate:
        return self.arms[model].closed_form(CANDIDATE)

    def paired(self, other: str, factor: Array) -> Interval:
        """For two shares this is Newcombe's hybrid score interval, and for two large arms' means it is Welch's."""
        values = self.estimate(CANDIDATE).value, self.estimate(CONTROL).value
        return combined_interval(values, self._intervals, factor, 0)

    @cached_property
    def _intervals(self) -> tuple[Interval, Interval]:
        ours, theirs = self.arms[CANDIDATE], self.arms[CONTROL]
        # The search for a relative bound asks for the same level again and again.
        first, second = (replace(each, at=cache(each.at)) for each in (_beside(ours, theirs), _beside(theirs, ours)))
        return first, second

    def support_if_perfect(self) -> Array | None:
        """What a ratio is divided by can be the arm's own doing. This is its support at the control's rate."""
        if not (isinstance(self.metric.estimator, Ratio) and self.metric.estimator.per != "rows"):
            return None
        return np.nan_to_num(divide(self.closed_form(CONTROL).support * self.rows_of(CANDIDATE), self.rows_of(CONTROL)))

    def lopsided(self, floor: Support) -> Array:
        """A candidate that crashes on one device logs no rows there, and the floor must not excuse that."""
        assert isinstance(self.scene.plan, ExperimentPlan)
        share = self.scene.plan.experiment.share
        of_both = np.sum([(self.rows_of(arm), np.nan_to_num(self.estimate(arm).support)) for arm in self.arms], axis=0)
        rows, support = of_both * min(share, 1 - share)
        is_apart = split_errors(self.units[0], self.units[1], share) > normal_critical(1 - LEAST_CHANCE)
        return above_floor(floor, rows, support) & is_apart

    def against_rest(self, whole: Fit) -> Apart:
        assert isinstance(whole, ArmsFit)
        return self.arms[CANDIDATE].against_rest(whole.arms[CANDIDATE])

    def ingredients(self, batch: Batch, model: Model) -> Sequence[Array]:
        return [in_arm(model.name, batch), *self.arms[model.name].ingredients(batch, model)]

    def reweigher(self, ingredients: Sequence[Array], groups: Array, model: str) -> Reweigh:
        own = ingredients[0]
        reweigh = self.arms[model].reweigher([each[own] for each in ingredients[1:]], groups[own], CANDIDATE)
        return lambda weights: reweigh(weights[own])


def _beside(arm: Fit, other: Fit) -> Interval:
    """An arm's interval, for a difference. A small arm may by luck lack the rare big amounts that a large one shows.

    One of those would move the small arm further than it moves the large one, whose own interval allows for that much.
    """
    if not (isinstance(arm, AmountFit) and isinstance(other, AmountFit)):
        interval = arm.closed_form(CANDIDATE).interval
        assert interval
        return interval
    ours, theirs = arm.evidence(CANDIDATE), other.evidence(CANDIDATE)
    further = np.nan_to_num(theirs.lean * np.maximum(divide(theirs.units, ours.units) - 1, 0))
    down, up = np.maximum(ours.imagined, [-further, further])
    return arm.interval(replace(ours, imagined=(down, up)), CANDIDATE)
