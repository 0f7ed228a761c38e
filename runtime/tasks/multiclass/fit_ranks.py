"""Averages of each class's AUC against the rest. Classes are ranked one at a time, and each row's influences added."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from evalpact.compiler.plan import Model
from evalpact.metrics.classes import ClassAverage
from evalpact.metrics.intervals.bounded import bounded_interval
from evalpact.metrics.intervals.evidence import Evidence, Interval
from evalpact.metrics.metric import Array, Metric, Ranked, divide
from evalpact.metrics.moments import add_others
from evalpact.runtime.batch import LABEL, Batch, Columns, size_of
from evalpact.runtime.estimation.fit import CANDIDATE, Fits, Reweigh, Scene, group_names
from evalpact.runtime.estimation.rank_passes import count_steps, influence_by_cell
from evalpact.runtime.estimation.ranks import reweigh_ranks
from evalpact.runtime.spool import Spool
from evalpact.runtime.tally import groups_of, tally
from evalpact.runtime.tasks.multiclass.choices import actual_of
from evalpact.runtime.tasks.multiclass.counts import ClassCounts, count_classes
from evalpact.runtime.tasks.multiclass.fit import ClassFit, class_adder, squares_of
from evalpact.runtime.tasks.multiclass.fit_one_class import ACTUAL, ranked_for
from evalpact.runtime.tasks.multiclass.scores import scores_of
from evalpact.runtime.tasks.multiclass.standing import added, average_standing, shares_in

Parts = dict[str, Array]  # for each model, [group, class]


def fit_class_ranks(scene: Scene, metrics: Sequence[Metric]) -> Fits:
    counts = count_classes(scene, CANDIDATE)
    return {key: fit for name in scene.sizes for key, fit in _fit_slice(scene, metrics, name, counts[name]).items()}


def _fit_slice(scene: Scene, metrics: Sequence[Metric], name: str | None, counts: ClassCounts) -> Fits:
    stand_in, averages = scene.plan.stand_in, {metric.name: _average(metric) for metric in metrics}
    rows, parts = _rank_classes(scene, metrics, name, counts)
    standings = {
        (model, metric): average_standing(average, own, counts, stand_in)
        for model, own in parts.items()
        for metric, average in averages.items()
    }
    # In a weighted average a row also gives its own class more say.
    more_say = {
        (model, metric): divide(parts[model] - standing.value[:, None], counts.actual.sum(axis=1, keepdims=True))
        for (model, metric), standing in standings.items()
        if averages[metric].weighted
    }

    def influences(batch: Batch) -> Mapping[Hashable, Array]:
        own = groups_of(batch, name), batch[ACTUAL].astype(np.intp)
        return {
            key: batch[_influence_column(*key)] + (np.nan_to_num(more_say[key][own]) if key in more_say else 0)
            for key in keys
        }

    keys = list(standings)
    moments = tally(rows, {name: scene.sizes[name]}, keys, influences, squares_of(keys))[name]
    # The rest is each class's mean over the other groups. Pooling them would rank one group's rows against another's.
    units = np.where(np.isnan(parts[CANDIDATE]), 0, counts.actual_units)
    rest = divide(add_others(units * np.nan_to_num(parts[CANDIDATE])), add_others(units))
    return {
        (metric.name, name): _RanksFit(
            scene=scene,
            metric=metric,
            groups=group_names(scene, name),
            rows=moments.rows,
            standings={model: standings[model, metric.name] for model in parts},
            rest=average_standing(_average(metric), rest, counts.of_others, stand_in),
            moments=moments,
        )
        for metric in metrics
    }


def _rank_classes(
    scene: Scene, metrics: Sequence[Metric], name: str | None, counts: ClassCounts
) -> tuple[Spool, Parts]:
    """The rows with their influence on each average through its parts, and the parts."""
    models, occurs = scene.models_with(metrics[0]), counts.actual > 0
    defined = occurs & (occurs.sum(axis=1, keepdims=True) > 1)
    shares = {
        metric.name: shares_in(_average(metric), np.where(defined, 0, np.nan), counts.actual, scene.plan.stand_in)
        for metric in metrics
    }
    columns = [_influence_column(model.name, metric) for model in models for metric in shares]
    rows = scene.rows.extend(lambda batch: {ACTUAL: batch[LABEL]} | dict.fromkeys(columns, np.zeros(size_of(batch))))
    parts = {model.name: np.full(occurs.shape, np.nan) for model in models}
    for place in np.flatnonzero(defined.any(axis=0)).tolist():
        rows = ranked_for(rows, models, place)
        for model, own in parts.items():
            rows, steps = count_steps(rows, model, name, len(occurs))
            found = _ranked(metrics[0]).function(steps)
            own[:, place] = found.value
            of_cells = influence_by_cell(found)
            of_class = {metric: each[:, place] for metric, each in shares.items()}
            rows = rows.extend(partial(_add_influence, model, name, of_cells, of_class))
    return rows, parts


def _add_influence(model: str, name: str | None, of_cells: Array, shares: Mapping[str, Array], batch: Batch) -> Columns:
    influence, groups = of_cells[batch["cell", model]], groups_of(batch, name)
    columns = {_influence_column(model, metric): share for metric, share in shares.items()}
    return {column: batch[column] + share[groups] * influence for column, share in columns.items()}


def _influence_column(model: str, metric: str) -> Hashable:
    return ("influence", model, metric)


def _average(metric: Metric) -> ClassAverage:
    assert isinstance(metric.estimator, ClassAverage)
    return metric.estimator


def _ranked(metric: Metric) -> Ranked:
    estimator = _average(metric).part.estimator
    assert isinstance(estimator, Ranked)
    return estimator


@dataclass(frozen=True, kw_only=True)
class _RanksFit(ClassFit):
    def interval(self, evidence: Evidence) -> Interval:
        return bounded_interval(evidence)

    def ingredients(self, batch: Batch, model: Model) -> Sequence[Array]:
        return [actual_of(batch), *scores_of(batch, model)]

    def reweigher(self, ingredients: Sequence[Array], groups: Array, model: str) -> Reweigh:
        (actual, *scores), size = ingredients, len(self.groups)
        function, average, stand_in = _ranked(self.metric).function, _average(self.metric), self.scene.plan.stand_in
        classes = [
            reweigh_ranks(function, np.unique(-column, return_inverse=True)[1], actual == place, groups, size)
            for place, column in enumerate(scores)
        ]
        add = class_adder(groups, actual, np.ones(len(groups)), (size, len(scores)))

        def reweigh(weights: Array) -> Array:
            parts = np.stack([each(weights) for each in classes], axis=-1)
            return average(added(average.addends(parts, add(weights), stand_in)))

        return reweigh
