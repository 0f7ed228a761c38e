"""Each class against the rest. The shared passes do the work, so a class gets a binary task's intervals."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from evalpact.compiler.plan import Model
from evalpact.metrics.classes import OneClass
from evalpact.metrics.metric import Metric, Ranked
from evalpact.runtime.batch import LABEL, Batch, Columns, score_column
from evalpact.runtime.estimation.fit import Fits, Scene
from evalpact.runtime.estimation.ladder import find_rungs, with_steps
from evalpact.runtime.estimation.table import fit_all
from evalpact.runtime.spool import Spool
from evalpact.runtime.tasks.multiclass.choices import AgainstRest, Choices
from evalpact.runtime.tasks.multiclass.scores import class_score_column

ACTUAL = "actual"  # the row's class, while the label says only whether it is one of them


def fit_single_classes(scene: Scene, metrics: Sequence[Metric]) -> Fits:
    assert isinstance(scene.judge, Choices)
    wanted: dict[tuple[int, bool], list[Metric]] = defaultdict(list)
    for metric in metrics:
        assert isinstance(metric.estimator, OneClass)
        place, estimator = scene.judge.classes.index(metric.estimator.label), metric.estimator.part.estimator
        wanted[place, isinstance(estimator, Ranked)].append(replace(metric, estimator=estimator))
    fits: Fits = {}
    for (place, is_ranked), own in wanted.items():
        view = replace(scene, judge=AgainstRest(place))
        if is_ranked:
            view = replace(scene, judge=AgainstRest(1), rows=ranked_for(scene.rows, scene.models_with(own[0]), place))
        fits |= fit_all(view, None, own)
    return fits


def ranked_for(rows: Spool, models: Sequence[Model], place: int) -> Spool:
    """The rows as the passes of rank need them, with one class as the positive one. They can serve another after it."""

    def as_binary(batch: Batch) -> Columns:
        actual = batch[ACTUAL] if ACTUAL in batch else batch[LABEL]
        scores = {score_column(model.name): batch[class_score_column(model.name, place)] for model in models}
        return {ACTUAL: actual, LABEL: actual == place} | scores

    rows = rows.extend(as_binary)
    for model in models:
        rows = with_steps(rows, model.name, find_rungs(rows, model.name, lambda batch: batch[LABEL]))
    return rows
