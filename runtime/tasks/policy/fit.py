"""Re-weighted rewards. A few heavy rows carry the estimate, and a log may hold none with a high reward, or a low one.

So what is at stake in each group is one more row, as heavy as its heaviest, with a high or a low reward.
"""

from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np

from evalpact.metrics.metric import Array, Metric, divide
from evalpact.metrics.policy import EARNED, Reweighted
from evalpact.runtime.batch import LABEL, Batch, weighed, weights_of
from evalpact.runtime.estimation.amounts import AmountFit
from evalpact.runtime.estimation.fit import CANDIDATE, Fit, Fits, Scene
from evalpact.runtime.estimation.stakes import Stake
from evalpact.runtime.estimation.sum_table import fit_sums
from evalpact.runtime.spool import Spool
from evalpact.runtime.tally import groups_of
from evalpact.runtime.tasks.policy.terms import importance_of

# By slice, and by model or pair of models: [2, group], the least and the most that a row weighs, or weighs more.
Heaviest = dict[tuple[str | None, Hashable], Array]


def fit_reweighted(scene: Scene, metrics: Sequence[Metric]) -> Fits:
    ratios = [
        replace(each, estimator=each.estimator.ratio) for each in metrics if isinstance(each.estimator, Reweighted)
    ]
    rewards, heaviest = _low_and_high_reward(scene.rows), _heaviest(scene)
    return {
        (metric, name): _with_stakes(fit, rewards, {key[1]: each for key, each in heaviest.items() if key[0] == name})
        for (metric, name), fit in fit_sums(scene, ratios).items()
    }


def _with_stakes(fit: Fit, rewards: Array, heaviest: dict[Hashable, Array]) -> Fit:
    assert isinstance(fit, AmountFit)
    stakes = {}
    for owner, weights in heaviest.items():
        model = owner if isinstance(owner, str) else CANDIDATE
        sums = fit.sums(model)
        # Over the sum of the weights, a row moves the value only as far as its reward differs from it.
        neutral = np.zeros(len(fit.groups)) if fit.estimator.per == "rows" else np.nan_to_num(fit.estimator(sums))
        moves = weights[:, None] * (rewards[:, None] - neutral)
        stakes[owner, EARNED] = Stake(
            -moves.min(axis=(0, 1), initial=0), moves.max(axis=(0, 1), initial=0), sums[EARNED]
        )
    return replace(fit, stakes=stakes)


def _low_and_high_reward(rows: Spool) -> Array:
    """Usual rewards on each side of the mean, with the far ones counting for more. For clicks they are 0 and 1."""
    total, weight = rows.total(lambda batch: np.array([weighed(batch, batch[LABEL]).sum(), weights_of(batch).sum()]))
    mean = divide(total, weight)

    def powers(batch: Batch) -> Array:
        sides = np.minimum(batch[LABEL] - mean, 0), np.maximum(batch[LABEL] - mean, 0)
        return np.array([[weighed(batch, side**power).sum() for side in sides] for power in (2, 1)])

    return np.nan_to_num(mean + np.nan_to_num(divide(*rows.total(powers))))


def _heaviest(scene: Scene) -> Heaviest:
    models, sizes = [model.name for model in scene.plan.models], scene.sizes

    def of_batch(batch: Batch) -> Heaviest:
        weights: dict[Hashable, Array] = {model: weighed(batch, importance_of(batch, model)) for model in models}
        weights |= {(CANDIDATE, other): weights[CANDIDATE] - weights[other] for other in models[1:]}
        found = {(name, owner): np.zeros((2, size)) for name, size in sizes.items() for owner in weights}
        for (name, owner), (least, most) in found.items():
            np.minimum.at(least, groups_of(batch, name), weights[owner])
            np.maximum.at(most, groups_of(batch, name), weights[owner])
        return found

    def wider(first: Heaviest, second: Heaviest) -> Heaviest:
        return {key: np.sort([*ends, *second[key]], axis=0)[[0, -1]] for key, ends in first.items()}

    return scene.rows.total(of_batch, wider)
