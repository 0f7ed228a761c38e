"""Each arm is fitted alone, as the one model of its own rows. The arms share no unit, so differences are unpaired."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial

import numpy as np

from evalpact.compiler.plan import Model
from evalpact.compiler.tasks.experiment import CONTROL
from evalpact.metrics.intervals.apart import Apart
from evalpact.metrics.intervals.evidence import Interval
from evalpact.metrics.intervals.paired import combined_interval
from evalpact.metrics.metric import Array, Metric, Ratio, divide
from evalpact.runtime.batch import Batch, Columns, take
from evalpact.runtime.estimation.amounts import AmountFit
from evalpact.runtime.estimation.counts import ShareFit
from evalpact.runtime.estimation.fit import CANDIDATE, Estimate, Fit, Fits, Reweigh, Scene, group_names
from evalpact.runtime.estimation.table import fit_all

IN_CANDIDATE = "in the candidate arm"


def fit_arms(scene: Scene, metrics: Sequence[Metric]) -> Fits:
    fits = {arm.name: _fit_arm(scene, arm, metrics) for arm in scene.plan.models}
    both = _BothArms(**vars(scene))
    return {
        key: ArmsFit(
            scene=both,
            metric=replace(fit.metric, undefined_when=_undefined_when(fit.metric)),
            groups=fit.groups,
            rows=fit.rows,
            arms=_of_one_kind({arm: own[key] for arm, own in fits.items()}),
        )
        for key, fit in fits[CANDIDATE].items()
    }


def _members(arm: str, batch: Batch) -> Array:
    return batch[IN_CANDIDATE] == (arm == CANDIDATE)


def _rows_of_arm(arm: str, batch: Batch) -> Columns:
    return take(batch, np.flatnonzero(_members(arm, batch)))


def _fit_arm(scene: Scene, arm: Model, metrics: Sequence[Metric]) -> Fits:
    plan = replace(scene.plan, models=(replace(arm, name=CANDIDATE, metrics=scene.plan.models[0].metrics),))
    rows = scene.rows.reshape(partial(_rows_of_arm, arm.name))
    alone = _OneArm(**vars(replace(scene, plan=plan, rows=rows)), arm=arm)
    if rows.rows:
        return fit_all(alone, None, metrics)
    return {
        (metric.name, name): _NoRows(scene=alone, metric=metric, groups=group_names(scene, name), rows=np.zeros(size))
        for metric in metrics
        for name, size in scene.sizes.items()
    }


def _of_one_kind(arms: Mapping[str, Fit]) -> Mapping[str, Fit]:
    """An arm whose amounts are all 0 looks like a share. Beside an arm with other amounts, it is none."""
    if not any(isinstance(fit, AmountFit) for fit in arms.values()):
        return arms
    return {arm: _as_amounts(fit) if isinstance(fit, ShareFit) else fit for arm, fit in arms.items()}


def _as_amounts(fit: ShareFit) -> AmountFit:
    assert isinstance(fit.metric.estimator, Ratio)
    kept = {name: getattr(fit, name) for name in ("scene", "metric", "groups", "rows", "moments", "cuts")}
    return AmountFit(estimator=fit.metric.estimator, stakes={}, never_negative=False, **kept)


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


def _undefined_when(metric: Metric) -> str:
    return f"an arm has no rows, or {metric.undefined_when}"


@dataclass(frozen=True, kw_only=True)
class _OneArm(Scene):
    """The fits know the arm as the candidate, and a refusal names it as it is."""

    arm: Model

    def terms(self, batch: Batch, model: Model, names: Collection[str]) -> dict[str, Array]:
        return super().terms(batch, self.arm, names)


class _BothArms(Scene):
    def same_for_all(self, metric: Metric) -> bool:
        return False


@dataclass(frozen=True, kw_only=True)
class ArmsFit(Fit):
    arms: Mapping[str, Fit]

    def rows_of(self, model: str) -> Array:
        return self.arms[model].rows

    def estimate(self, model: str) -> Estimate:
        return self.arms[model].closed_form(CANDIDATE)

    def paired(self, other: str, factor: Array) -> Interval:
        """For two shares this is Newcombe's hybrid score interval, and for two large arms' means it is Welch's."""
        values = self.closed_form(CANDIDATE).value, self.closed_form(CONTROL).value
        first, second = (replace(each, at=each.exact_at or each.at) for each in self._intervals)
        exact = combined_interval(values, (first, second), factor, 0)
        have_exact = all(each.exact_at for each in self._intervals)
        return replace(combined_interval(values, self._intervals, factor, 0), exact_at=exact.at if have_exact else None)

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

    def against_rest(self, whole: Fit) -> Apart:
        assert isinstance(whole, ArmsFit)
        return self.arms[CANDIDATE].against_rest(whole.arms[CANDIDATE])

    def ingredients(self, batch: Batch, model: Model) -> Sequence[Array]:
        return [_members(model.name, batch), *self.arms[model.name].ingredients(batch, model)]

    def reweigher(self, ingredients: Sequence[Array], groups: Array, model: str) -> Reweigh:
        own = ingredients[0]
        reweigh = self.arms[model].reweigher([each[own] for each in ingredients[1:]], groups[own], CANDIDATE)
        return lambda weights: reweigh(weights[own])


@dataclass(frozen=True, kw_only=True)
class _NoRows(Fit):
    @property
    def _unknown(self) -> Array:
        return np.full(len(self.groups), np.nan)

    def estimate(self, model: str) -> Estimate:
        interval = Interval(method="none", at=lambda _: (self._unknown, self._unknown), too_few=self.rows == 0)
        return Estimate(value=self._unknown, support=self.rows, limits=self.metric.limits, interval=interval)

    def against_rest(self, whole: Fit) -> Apart:
        return Apart(sign=self._unknown, chance=self._unknown)

    def ingredients(self, batch: Batch, model: Model) -> Sequence[Array]:
        return []

    def reweigher(self, ingredients: Sequence[Array], groups: Array, model: str) -> Reweigh:
        return lambda weights: np.full((len(self.groups), weights.shape[1]), np.nan)
