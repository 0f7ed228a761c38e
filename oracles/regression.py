"""Which prices, quantiles and history of a regression or forecast plan an own oracle can do without."""

from collections.abc import Collection
from dataclasses import replace
from typing import TypeVar

from evalpact.compiler.tasks.forecast import ForecastPlan
from evalpact.compiler.tasks.regression import RegressionPlan

P = TypeVar("P", bound=RegressionPlan)


def without_unneeded(plan: P, needs: Collection[str]) -> P:
    candidate, *others = plan.models
    quantiles = tuple(each for each in candidate.quantiles if f"quantile@{each[0]}" in needs)
    models = (replace(candidate, quantiles=quantiles), *others)
    return replace(plan, models=models, costs=plan.costs if "costs" in needs else None)


def without_unneeded_history(plan: ForecastPlan, needs: Collection[str]) -> ForecastPlan:
    candidate, *others = plan.models
    forecast = plan.forecast if "history" in needs or candidate.naive else replace(plan.forecast, history=None)
    models = (candidate, *(model for model in others if not model.naive))
    return without_unneeded(replace(plan, forecast=forecast, models=models), needs)
