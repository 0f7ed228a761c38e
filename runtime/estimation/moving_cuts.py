"""Under `top` the rows set the cut, so other rows would move it, and every metric of the flags with it.

Each flagged row pushes another out at the cut. So from its influence is taken what one more flag at the cut does to the
metric, which is measured by moving the cut a little each way.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from evalpact.compiler.plan import Model
from evalpact.metrics.metric import Array, Metric, divide
from evalpact.metrics.moments import Direction, Moments, less
from evalpact.runtime.batch import DAY, Batch
from evalpact.runtime.estimation.fit import Scene
from evalpact.runtime.estimation.sum_passes import tally_terms
from evalpact.runtime.judge import Wobble
from evalpact.runtime.tally import groups_of


@dataclass(frozen=True)
class MovingCut:
    """One model's cut, as the groups of one slice feel it."""

    tighter: Moments
    looser: Moments
    flags_moved: Array  # between those two, over all the cuts that the group feels
    taken_back: Direction  # the flags that a unit's own flags push out
    from_outside: Array  # the variance of the number that other groups push out

    def corrected(self, direction: Direction, change: Array) -> tuple[Direction, Array]:
        """A direction that allows for the cut, and the variance to add. `change` is from tighter to looser."""
        for_each_flag = np.nan_to_num(divide(change, self.flags_moved))
        return less(direction, for_each_flag, self.taken_back), for_each_flag**2 * self.from_outside


def find_moving_cuts(
    scene: Scene, metrics: Sequence[Metric], moments: Mapping[str | None, Moments]
) -> dict[str | None, dict[str, MovingCut]]:
    """By slice and model."""
    cuts: dict[str | None, dict[str, MovingCut]] = {name: {} for name in scene.sizes}
    if (wobble := scene.judge.wobble) is None:
        return cuts
    tighter, looser = (tally_terms(replace(scene, judge=judge), metrics) for judge in (wobble.tighter, wobble.looser))
    for model in scene.plan.models:
        flags = scene.key(model.name, wobble.FLAGS)
        if flags not in moments[None].terms:
            continue
        for_each_day = moments[None].variance({flags: np.ones(1)}) / wobble.days[model.name]
        # A cut that moves in jumps takes nothing back. It only adds noise of its own.
        taken_back = {flags: np.array([float(model.name not in wobble.in_ties)])}
        for name, days in _days_felt(scene, wobble, model).items():
            from_outside = np.maximum(days * for_each_day - moments[name].variance(taken_back), 0)
            moved = days * wobble.flags_moved[model.name]
            cuts[name][model.name] = MovingCut(tighter[name], looser[name], moved, taken_back, from_outside)
    return cuts


def _days_felt(scene: Scene, wobble: Wobble, model: Model) -> dict[str | None, Array]:
    """Each day's cut moves on its own. This is the effective number of days over which a group feels them."""
    if wobble.days[model.name] == 1:
        return {name: np.ones(size) for name, size in scene.sizes.items()}

    def near_cut(batch: Batch) -> list[Array]:
        fewer, more = (judge.terms(batch, model, [wobble.FLAGS]) for judge in (wobble.tighter, wobble.looser))
        near = fewer[wobble.FLAGS] != more[wobble.FLAGS]
        return [batch[DAY][near].astype(np.int64), *(groups_of(batch, name)[near] for name in scene.sizes)]

    days, *groupings = map(np.concatenate, zip(*scene.rows.scan(near_cut), strict=True))
    felt = {}
    for (name, size), groups in zip(scene.sizes.items(), groupings, strict=True):
        cells, counts = np.unique(days * size + groups, return_counts=True)
        total, squares = (np.bincount(cells % size, amounts, size) for amounts in (counts, counts**2))
        felt[name] = np.nan_to_num(divide(total**2, squares))
    return felt
