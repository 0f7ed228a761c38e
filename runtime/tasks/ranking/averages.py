"""Means over queries, from one row for each query."""

from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from evalpact.compiler.plan import Input, Model, Plan
from evalpact.metrics.intervals.evidence import Evidence, Interval
from evalpact.metrics.intervals.paired import paired_evidence
from evalpact.metrics.intervals.skewed import score_interval
from evalpact.metrics.metric import Array, Metric, Share, divide
from evalpact.metrics.ranking import OverQueries, query_terms
from evalpact.runtime.batch import Batch, size_of
from evalpact.runtime.estimation.averages import Average
from evalpact.runtime.estimation.counts import ShareFit
from evalpact.runtime.estimation.fit import CANDIDATE, Estimate, Fits, Scene, group_names
from evalpact.runtime.estimation.sum_passes import tally_terms
from evalpact.runtime.judge import Judge
from evalpact.runtime.measures import metrics_of
from evalpact.runtime.tally import groups_of
from evalpact.runtime.tasks.ranking.lists import ADDED

ITEMS = "items"  # how many rows of the ledger the query has


def value_column(model: str, metric: str) -> Hashable:
    """Each query's value, or NaN where it has none."""
    return ("value", model, metric)


def averaged_metrics(plan: Plan) -> list[Metric]:
    return [metric for metric in metrics_of(plan).values() if isinstance(metric.estimator, OverQueries)]


def as_terms(plan: Plan, values: Array) -> tuple[Array, Array, Array]:
    """Queries' values as `query_terms`, under the rule for undefined ones."""
    defined = ~np.isnan(values)
    if plan.stand_in is not None:
        return np.where(defined, values, plan.stand_in), np.ones_like(defined), defined
    return np.where(defined, values, 0), defined, defined


class QueryJudge(Judge):
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._metrics = [metric.name for metric in averaged_metrics(plan)]
        # The judgments alone decide whether a query has a value.
        self.shared_terms = {"rows", *(term for metric in self._metrics for term in query_terms(metric)[1:])}

    def terms(self, batch: Batch, model: Model, names: Collection[str]) -> dict[str, Array]:
        terms = {"rows": np.ones(size_of(batch))}
        for metric in self._metrics:
            if set(own := query_terms(metric)) & set(names):
                terms |= zip(own, as_terms(self._plan, batch[value_column(model.name, metric)]), strict=True)
        return terms

    def scoped(self, batch: Batch, model: Model, value: Input) -> Array:
        raise NotImplementedError("a measure is about a query, which has no one score or label")

    def misses(self, batch: Batch, model: Model) -> Array | None:
        """How far each query falls short in the first of the contract's ranking metrics."""
        return np.nan_to_num(1 - batch[value_column(model.name, self._metrics[0])]) if self._metrics else None


@dataclass(frozen=True, kw_only=True)
class QueryFit(ShareFit, Average):
    """A share's interval knows its limits, and keeps a width when every query is perfect."""

    undefined: Array
    added: Array  # stand-ins for queries that the candidate brought in itself

    def estimate(self, model: str) -> Estimate:
        estimate = super().estimate(model)
        # A mean of nothing but stand-ins is itself undefined.
        return replace(estimate, value=np.where(estimate.support > 0, estimate.value, np.nan))

    def paired(self, other: str, factor: Array) -> Interval:
        """One more query may split two models. Where values are all or nothing, it is lost by one and won by the other.

        The less they are so, the more it is a query on which one model goes to a limit and the other does as usual.
        """
        ours, theirs = (self.linear(model).evidence for model in (CANDIDATE, other))
        evidence = paired_evidence(ours, theirs, factor, self.paired_variance(other, factor))
        coarse = np.clip(np.maximum(_coarseness(ours), _coarseness(theirs)), 0, 1)
        down, up = (
            both - (1 - coarse) * np.minimum(own, both - own)
            for own, both in zip(ours.imagined, evidence.imagined, strict=True)
        )
        evidence = replace(evidence, imagined=(down, up), lean=coarse * evidence.lean)
        return replace(score_interval(evidence), method="paired score")

    def undefined_parts(self, model: str) -> Array:
        return self.undefined

    def spoilt(self) -> Array:
        return self.added > 0

    def _most_tosses(self, model: str) -> Array:
        """A value between 0 and 1 tells more than a toss does, so only the variance sets their number."""
        return np.full(len(self.groups), np.inf)


def _coarseness(evidence: Evidence) -> Array:
    """The variance over that of tosses with the same mean: 1 when every value is 0 or 1."""
    return np.nan_to_num(divide(evidence.variance * evidence.units, evidence.value * (1 - evidence.value)), nan=1)


def fit_queries(scene: Scene, metrics: Sequence[Metric]) -> Fits:
    sizes, moments = scene.sizes, tally_terms(scene, metrics)

    def count(slice_name: str | None, batch: Batch) -> Array:
        amounts = [batch[ITEMS], batch.get(ADDED, np.zeros(size_of(batch)))]
        amounts += [np.isnan(batch[value_column(CANDIDATE, metric.name)]) for metric in metrics]
        return np.array([np.bincount(groups_of(batch, slice_name), each, sizes[slice_name]) for each in amounts])

    fits: Fits = {}
    for name in sizes:
        items, added, *undefined = scene.rows.total(partial(count, name))
        for metric, own in zip(metrics, undefined, strict=True):
            value, counted, _ = query_terms(metric.name)
            fits[metric.name, name] = QueryFit(
                scene=scene,
                metric=metric,
                groups=group_names(scene, name),
                rows=items,
                estimator=Share((value,), (counted,)),
                moments=moments[name],
                cuts={},
                undefined=own,
                added=added,
            )
    return fits
