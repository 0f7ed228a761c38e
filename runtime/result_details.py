"""The parts of the results that explain the metrics, such as curves and counts. No verdict rests on them."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class LabelBounds:
    """The least and the most that a metric could be, whatever the missing labels turn out to be."""

    metric: str
    model: str
    rows: int  # with no label
    least: float | None = None
    most: float | None = None


@dataclass(frozen=True, kw_only=True)
class FoldSpread:
    """A metric over the repeats of one trial: the folds of a cross-validation, or the origins of a backtest."""

    slice: str = "fold"
    metric: str
    model: str
    folds: int
    mean: float
    sd: float | None = None
    least: float
    most: float


@dataclass(frozen=True, kw_only=True)
class FoldFacts:
    fold: str
    rows: int
    positives: float | None = None  # their share
    first: str | None = None  # the earliest and the latest time, in ISO 8601
    last: str | None = None


@dataclass(frozen=True, kw_only=True)
class ClassEntry:
    """One class against the rest, whether or not the contract lists such a metric."""

    model: str
    label: str
    metric: Literal["precision", "recall", "f1"]
    actual: float  # its rows, weighted
    value: float | None = None
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True, kw_only=True)
class PairedOutcomes:
    """On how many rows or queries the candidate does better than another model, as well, and worse."""

    versus: str
    metric: str
    better: float
    same: float
    worse: float
    both_pass: float | None = None  # of those that are the same, where a row passes or fails


@dataclass(frozen=True, kw_only=True)
class Confusion:
    """Weighted counts: `counts[i][j]` rows are of class `classes[i]` and were called `classes[j]`."""

    model: str
    classes: tuple[str, ...]
    counts: tuple[tuple[float, ...], ...]


@dataclass(frozen=True, kw_only=True)
class Threshold:
    model: str
    kind: Literal["used", "cheapest", "cheapest_within_capacity"]
    source: Literal["contract", "tuned", "top", "hindsight"]
    threshold: float | None = None  # None where each day has its own cut
    flagged: float
    cost: float | None = None
    within_capacity: bool | None = None


@dataclass(frozen=True, kw_only=True)
class Curve:
    """At most a few hundred points.

    `roc` is recall against the false positive rate, and `precision_recall` precision against recall, with the base
    rate as `reference`. `calibration` is the share of positives against the mean score, with each bin's `rows`.
    `cost` is the total cost against the threshold, with the score at which the capacity runs out as `reference`.
    `errors` is a histogram of prediction − actual: the share of rows against each bin's middle. `predicted_actual` is
    the mean actual against the mean prediction in bands of the prediction, with each band's `rows`, and the 10th and
    90th percentile of its actuals as `low` and `high`. `at_k` is a `metric` against K.
    """

    model: str
    kind: Literal["roc", "precision_recall", "calibration", "cost", "errors", "predicted_actual", "at_k"]
    metric: str | None = None
    x: tuple[float, ...]
    y: tuple[float, ...]
    low: tuple[float, ...] | None = None
    high: tuple[float, ...] | None = None
    rows: tuple[int, ...] | None = None
    reference: float | None = None
