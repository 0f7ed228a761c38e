"""Two models that give each of several classes a probability."""

from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
from population import MODELS, Array, EqualGroups, Population, Rows, Truths, World
from truths.multiclass import METRICS, price, truth_of


@dataclass(frozen=True)
class Classes(World):
    """A model sees a signal for each class, `skill` standard deviations higher for the row's own."""

    shares: tuple[float, ...] = (0.45, 0.33, 0.22)
    skills: tuple[float, float] = (1.8, 1.4)
    likeness: float = 0.6  # the correlation between the two models' noise
    levels: int | None = None  # of a signal, for each standard deviation

    def draw(self, numbers: np.random.Generator, samples: int) -> Rows:
        from scipy.special import ndtr, softmax

        unit = self.draw_units(numbers, samples)
        shares = np.array(self.shares) / sum(self.shares)

        def noise(*shape: int) -> Array:
            own = np.sqrt(1 - self.clumping) * numbers.standard_normal((len(unit), *shape))
            return own + np.sqrt(self.clumping) * numbers.standard_normal((unit[-1] + 1, *shape))[unit]

        label, first = np.searchsorted(np.cumsum(shares)[:-1], ndtr(noise())), noise(len(shares))
        noises = first, self.likeness * first + np.sqrt(1 - self.likeness**2) * noise(len(shares))
        # Heavy rows are more often the hard ones.
        weight = np.exp(self.weight_spread * (0.9 * noise() - 0.4 * first[np.arange(len(unit)), label]))
        rows = {"sample": unit // self.units, "unit": unit, "label": label, "weight": weight}
        for model, skill, own in zip(("new", "old"), self.skills, noises, strict=True):
            signals = own + skill * np.eye(len(shares))[label]
            signals = np.round(signals * self.levels) / self.levels if self.levels else signals
            scores = softmax(skill * signals + np.log(shares), axis=1)
            rows |= {f"{model}{place}": column for place, column in enumerate(np.ascontiguousarray(scores.T))}
        return rows

    def truth(self, rows: Rows) -> Truths:
        return truth_of(rows, range(len(self.shares)))

    def contract(self) -> dict[str, Any]:
        classes = range(len(self.shares))
        matrix: dict[int, dict[int, int]] = {each: {} for each in classes}
        for actual, predicted in product(classes, classes):
            matrix[actual][predicted] = int(price(np.array(actual), np.array(predicted)))
        return {
            "task": "multiclass",
            "data": self.data(),
            "label": {"column": "label", "classes": list(classes), "missing": "error"},
            "models": {name: {"scores": {each: f"{own}{each}" for each in classes}} for name, own in MODELS.items()},
            "costs": {"matrix": matrix},
            "metrics": METRICS,
        }


_CLUSTERED = Classes(units=45, rows_in_unit=4, clumping=0.5)
_MANY = Classes(units=400, shares=(1,) * 30, skills=(2.8, 2.4))
_LONG_TAIL = Classes(units=350, shares=tuple(1 / rank for rank in range(1, 13)), skills=(2.4, 2.0))

POPULATIONS = [
    Population("small groups", "55 rows of 3 classes", Classes(units=55)),
    Population(
        "a rare class", "200 rows; one of 4 classes has 4% of them", Classes(200, (0.5, 0.04, 0.3, 0.16), (2.2, 1.8))
    ),
    Population("a long tail", "350 rows; 12 classes whose sizes fall as 1, 1/2, 1/3", _LONG_TAIL, effort=0.6),
    Population("many classes", "400 rows of 30 equal classes", _MANY, effort=0.5),
    Population("heavy ties", "100 rows; signals in whole numbers", Classes(units=100, shares=(1, 1, 1), levels=1)),
    Population("clustered units", "45 units of 4 rows on average, which share half of all variance", _CLUSTERED),
    Population(
        "unequal weights", "130 rows; lognormal weights (σ 0.8) that rise with error", Classes(130, weight_spread=0.8)
    ),
    Population("excellent models", "90 rows; accuracy 0.97 and 0.93", Classes(units=90, skills=(3.1, 2.5))),
    Population(
        "near-identical", "150 rows; the models differ on 3% of them", Classes(150, skills=(1.8, 1.77), likeness=0.997)
    ),
    Population("large and easy", "800 rows of 3 classes", Classes(units=800), effort=0.6),
]

RESAMPLED = [each for each in POPULATIONS if each.name in ("small groups", "clustered units")]


_AVERAGES = ["f1_macro", "precision_weighted", "kappa", "roc_auc_macro"]

EQUAL_GROUPS = [
    EqualGroups("30 groups, four averages", Classes(units=70), 30, _AVERAGES),
    EqualGroups("2 groups of clustered units", replace(_CLUSTERED, units=150), 2, _AVERAGES),
]
