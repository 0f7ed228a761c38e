"""Which fit serves which function of sums."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from evalpact.metrics.metric import AbsoluteGaps, Metric, Ratio, Share, Smooth, SumEstimator
from evalpact.runtime.estimation.amounts import AmountFit
from evalpact.runtime.estimation.counts import GapsFit, ShareFit, SmoothFit
from evalpact.runtime.estimation.fit import CANDIDATE, Fit, Fits, Scene, group_names
from evalpact.runtime.estimation.moving_cuts import find_moving_cuts
from evalpact.runtime.estimation.stakes import Survey, survey
from evalpact.runtime.estimation.sum_passes import tally_terms
from evalpact.runtime.estimation.sums import SumFit

_FITS: dict[type, type[Fit]] = {Share: ShareFit, Smooth: SmoothFit, AbsoluteGaps: GapsFit}


def fit_sums(scene: Scene, metrics: Sequence[Metric]) -> Fits:
    moments = tally_terms(scene, metrics)
    cuts = find_moving_cuts(scene, metrics, moments)
    ratios = {each.estimator.terms: (each, each.estimator) for each in metrics if isinstance(each.estimator, Ratio)}
    surveys = {terms: survey(scene, metric, ratio) for terms, (metric, ratio) in ratios.items()}

    def fit(metric: Metric, name: str | None) -> Fit:
        estimator = metric.estimator
        assert isinstance(estimator, SumEstimator)
        plain = SumFit(
            scene=scene,
            metric=metric,
            groups=group_names(scene, name),
            rows=moments[name].rows,
            estimator=estimator,
            moments=moments[name],
            cuts=cuts[name],
        )
        if metric.is_count:
            return plain
        if isinstance(estimator, Ratio):
            return _of_ratio(plain, surveys[estimator.terms], name)
        return plain.recast(_FITS[type(estimator)])

    return {(metric.name, name): fit(metric, name) for metric in metrics for name in scene.sizes}


def _of_ratio(plain: SumFit[Any], found: Survey, name: str | None) -> Fit:
    """A measure in which each row counts wholly or not at all is a share, and five of five is not certainty."""
    ratio = plain.estimator
    if found.all_or_nothing and found.never_negative and not ratio.as_total:
        return plain.recast(ShareFit, estimator=Share((ratio.amount,), (ratio.per,)), of_amounts=not found.counts_rows)
    stakes = found.stakes[name]
    # Where the rows show what else an amount could have been, that takes the place of a guess at its tail.
    if (stake := stakes.get((CANDIDATE, ratio.amount))) and (stake.below + stake.above).any():
        ratio = replace(ratio, tail=1)
    return plain.recast(AmountFit, estimator=ratio, stakes=stakes, never_negative=found.never_negative)
