"""The plan of a binary contract."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Literal

from evalpact.compiler.plan import Expression, Has, Label, Model, Plan

Price = float | Expression


@dataclass(frozen=True)
class Quota:
    """A number of flags: `100` is (100, "rows"), `2%` is (0.02, "share") and `300/day` is (300, "day")."""

    amount: float
    per: Literal["rows", "share", "day"]


@dataclass(frozen=True)
class Tuned:
    """A threshold to be chosen on the tuning rows."""

    goal: Literal["min_cost", "precision", "recall"]
    target: float | None = None


@dataclass(frozen=True, kw_only=True)
class BinaryLabel(Label):
    positive: tuple[str, ...]  # each as `class_key` gives it, sorted
    negative: tuple[str, ...]

    @property
    def class_keys(self) -> tuple[str, ...]:
        return self.positive + self.negative


@dataclass(frozen=True, kw_only=True)
class BinaryModel(Model):
    score: str | None
    threshold: float | Tuned | None
    top: Quota | None
    prediction: str | None
    constant: bool | None  # True when the constant is a positive class

    @property
    def output_columns(self) -> tuple[str, ...]:
        return tuple(column for column in (self.score, self.prediction) if column)

    @property
    def follows_the_rows(self) -> bool:
        return self.top is not None or isinstance(self.threshold, Tuned)

    @property
    def decides(self) -> bool:
        """Whether it flags rows, and does not only score them."""
        return any(rule is not None for rule in (self.threshold, self.top, self.prediction, self.constant))


@dataclass(frozen=True, kw_only=True)
class Costs:
    true_positive: Price
    false_positive: Price
    false_negative: Price
    true_negative: Price
    capacity: Quota | None

    @property
    def prices(self) -> dict[str, Price]:
        return {
            "tp": self.true_positive,
            "fp": self.false_positive,
            "fn": self.false_negative,
            "tn": self.true_negative,
        }


@dataclass(frozen=True, kw_only=True)
class BinaryPlan(Plan):
    label: BinaryLabel | None
    models: tuple[BinaryModel, ...]
    ties: Literal["positive", "negative"] | None  # None only where no threshold is used or sought
    costs: Costs | None

    @property
    def task_expressions(self) -> tuple[Expression, ...]:
        prices = self.costs.prices.values() if self.costs else ()
        return tuple(price for price in prices if isinstance(price, Expression))

    def for_oracle(self, needs: Collection[str], has: Has) -> Plan:
        # The other models are there only so that a row which one of them did not score is dropped.
        candidate, *others = (replace(model, threshold=None, top=None) for model in self.models)
        if "flags" in needs:
            candidate = self.models[0]
        if candidate.score and candidate.prediction:
            if "score" not in needs and not has(candidate.score):
                candidate = replace(candidate, score=None)
            elif "flags" not in needs and not has(candidate.prediction):
                candidate = replace(candidate, prediction=None)
        goal = candidate.threshold.goal if isinstance(candidate.threshold, Tuned) else None
        costs = self.costs
        if costs and "costs" not in needs and goal != "min_cost":
            # A threshold that is tuned for a target still keeps to the capacity.
            free = replace(costs, true_positive=0.0, false_positive=0.0, false_negative=0.0, true_negative=0.0)
            costs = free if goal else None
        return replace(self, models=(candidate, *others), costs=costs)
