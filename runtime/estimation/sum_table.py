"""Which fit serves which function of sums."""

from collections.abc import Callable, Sequence
from typing import Any

from evalpact.metrics.metric import AbsoluteGaps, Metric, Ratio, Share, Smooth, SumEstimator
from evalpact.runtime.estimation.amounts import AmountFit
from evalpact.runtime.estimation.counts import GapsFit, ShareFit, SmoothFit
from evalpact.runtime.estimation.fit import Fit, Fits, Scene, group_names
from evalpact.runtime.estimation.moving_cuts import find_moving_cuts
from evalpact.runtime.estimation.stakes import Survey, survey
from evalpact.runtime.estimation.sum_passes import tally_terms
from evalpact.runtime.estimation.sums import SumFit

_FITS: dict[type, Callable[..., Fit]] = {Share: ShareFit, Smooth: SmoothFit, AbsoluteGaps: GapsFit}


def fit_sums(scene: Scene, metrics: Sequence[Metric]) -> Fits:
    moments = tally_terms(scene, metrics)
    cuts = find_moving_cuts(scene, metrics, moments)
    ratios = {each.estimator.terms: (each, each.estimator) for each in metrics if isinstance(each.estimator, Ratio)}
    surveys = {terms: survey(scene, metric, ratio) for terms, (metric, ratio) in ratios.items()}

    def fit(metric: Metric, name: str | None) -> Fit:
        estimator, groups = metric.estimator, group_names(scene, name)
        common: dict[str, Any] = {"scene": scene, "metric": metric, "groups": groups, "rows": moments[name].rows}
        common |= {"moments": moments[name], "cuts": cuts[name]}
        assert isinstance(estimator, SumEstimator)
        if metric.is_count:
            return SumFit(estimator=estimator, **common)
        if isinstance(estimator, Ratio):
            return _of_ratio(estimator, surveys[estimator.terms], name, common)
        return _FITS[type(estimator)](estimator=estimator, **common)

    return {(metric.name, name): fit(metric, name) for metric in metrics for name in scene.sizes}


def _of_ratio(ratio: Ratio, found: Survey, name: str | None, common: dict[str, Any]) -> Fit:
    """A measure in which each row counts wholly or not at all is a share, and five of five is not certainty."""
    if found.all_or_nothing and found.never_negative and not ratio.as_total:
        return ShareFit(estimator=Share((ratio.amount,), (ratio.per,)), of_amounts=not found.counts_rows, **common)
    return AmountFit(estimator=ratio, stakes=found.stakes[name], never_negative=found.never_negative, **common)
