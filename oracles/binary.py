"""Which of a binary plan's thresholds and prices an own oracle can do without."""

from collections.abc import Collection
from dataclasses import replace

from evalpact.compiler.tasks.binary.plan import BinaryPlan, Tuned


def without_unneeded(plan: BinaryPlan, needs: Collection[str]) -> BinaryPlan:
    # The other models are there only so that a row which one of them did not score is dropped.
    candidate, *others = (replace(model, threshold=None, top=None) for model in plan.models)
    if "flags" in needs:
        candidate = plan.models[0]
    goal = candidate.threshold.goal if isinstance(candidate.threshold, Tuned) else None
    costs = plan.costs
    if costs and "costs" not in needs and goal != "min_cost":
        # A threshold that is tuned for a target still keeps to the capacity.
        free = replace(costs, true_positive=0.0, false_positive=0.0, false_negative=0.0, true_negative=0.0)
        costs = free if goal else None
    return replace(plan, models=(candidate, *others), costs=costs)
