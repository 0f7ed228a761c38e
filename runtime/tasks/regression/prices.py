"""What each model's error on each row costs."""

import numpy as np

from evalpact.compiler.plan import Expression, Model
from evalpact.compiler.tasks.regression import ErrorCosts, RegressionPlan
from evalpact.metrics.metric import Array
from evalpact.runtime.batch import Batch, Columns
from evalpact.runtime.prices import read_price, require_prices
from evalpact.runtime.reading.arrays import from_numpy, to_numpy
from evalpact.runtime.reading.chunk import Chunk
from evalpact.runtime.reading.sql import run_sql
from evalpact.runtime.tasks.regression.terms import ModelRows, cost_column


def read_costs(plan: RegressionPlan, chunk: Chunk, columns: Batch, live: Array) -> Columns:
    costs: Columns = {}
    for model in plan.models:
        if plan.costs and "cost" in model.metrics:
            rows = ModelRows(columns, model.name)
            costs[cost_column(model.name)] = (
                _per_row(plan.costs.per_row, plan.zone, chunk, model, rows, live)
                if plan.costs.per_row
                else _per_unit(plan.costs, chunk, rows, live)
            )
    return costs


def _per_unit(costs: ErrorCosts, chunk: Chunk, rows: ModelRows, live: Array) -> Array:
    """A price is needed only on the side that the error is on."""
    prices = np.zeros(chunk.size)
    for key, price, applies in (("under", costs.under, rows.error < 0), ("over", costs.over, rows.error > 0)):
        prices = np.where(applies, read_price(chunk, key, price or 0, live, applies), prices)
    return prices * rows.size


def _per_row(sql: Expression, zone: str, chunk: Chunk, model: Model, rows: ModelRows, live: Array) -> Array:
    inputs = [
        chunk.typed(value.name, value.type, live) if value.scope == "column" else from_numpy(rows.scoped(value))
        for value in sql.inputs
    ]
    costs, chosen = np.zeros(chunk.size), from_numpy(live)
    found = run_sql(sql, [each.filter(chosen) for each in inputs], int(live.sum()), zone)
    costs[live] = to_numpy(found.cast("float64"))
    require_prices(chunk, ~np.isfinite(costs), "per_row", sql, f"is null or infinite for `{model.name}`")
    return costs
