"""Two rankers on lists of twelve items with the grades 0 to 2, of which some that are not relevant are unjudged."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from population import EqualGroups, Population, Rows, Truths, World
from truths.ranking import LENGTH, METRICS, truth_of


@dataclass(frozen=True)
class Lists(World):
    """A ranker sees each item's grade, `skill` standard deviations apart, through noise."""

    relevant: float = 0.25
    skills: tuple[float, float] = (1.0, 0.7)
    likeness: float = 0.6  # the correlation between the two rankers' noise
    unevenness: float = 0.3  # how much both rankers' skill varies from unit to unit
    fooled: float = 0  # the share of units on which the candidate has everything backwards
    step: float | None = None  # to which scores are rounded

    def draw(self, numbers: np.random.Generator, samples: int) -> Rows:
        unit = self.draw_units(numbers, samples)  # of each query
        shape = (len(unit), LENGTH)
        grade = (numbers.random(shape) < self.relevant) * numbers.choice([1, 1, 2], shape)
        ease = numbers.standard_normal(unit[-1] + 1)[unit]
        fooled = (numbers.random(unit[-1] + 1) < self.fooled)[unit]
        first = numbers.standard_normal(shape)
        noises = first, self.likeness * first + np.sqrt(1 - self.likeness**2) * numbers.standard_normal(shape)
        rows = {}
        for model, skill, noise in zip(("new", "old"), self.skills, noises, strict=True):
            own_skill = skill * (1 + self.unevenness * ease) * np.where(fooled & (model == "new"), -1, 1)
            score = own_skill[:, None] * grade + noise
            rows[model] = (np.round(score / self.step) if self.step else score).ravel()
        # Heavy queries are more often the hard ones.
        weight = np.exp(self.weight_spread * (0.9 * numbers.standard_normal(len(unit)) - 0.4 * ease))
        of_query = {"sample": unit // self.units, "unit": unit, "query": np.arange(len(unit)), "weight": weight}
        rows |= {name: np.repeat(column, LENGTH) for name, column in of_query.items()}
        unjudged = (grade == 0) & (numbers.random(shape) < 0.3)
        return rows | {
            "item": np.tile(np.arange(LENGTH), len(unit)),
            "grade": np.where(unjudged, np.nan, grade).ravel(),
        }

    def truth(self, rows: Rows) -> Truths:
        return truth_of(rows)

    def contract(self) -> dict[str, Any]:
        return {
            "task": "ranking",
            "data": self.data(),
            "label": {"column": "grade", "missing": "zero"},
            "ranking": {"query": "query", "item": "item", "ties": "average"},
            "models": {"candidate": {"score": "new"}, "champion": {"score": "old"}},
            "metrics": METRICS,
        }


_CLUSTERED = Lists(units=25, rows_in_unit=3, unevenness=1)

POPULATIONS = [
    Population("small groups", "12 queries", Lists(units=12)),
    Population("rare relevant items", "40 queries; 4% of items are relevant", Lists(units=40, relevant=0.04)),
    Population("heavy ties", "30 queries; about 3 distinct scores", Lists(units=30, step=2)),
    Population("clustered units", "25 users with 3 queries on average, whom the rankers suit unevenly", _CLUSTERED),
    Population("unequal weights", "50 queries; lognormal weights (σ 0.8)", Lists(units=50, weight_spread=0.8)),
    Population(
        "rare disasters",
        "40 queries; an excellent candidate has 4% of them backwards",
        Lists(units=40, skills=(3.5, 2), unevenness=0.1, fooled=0.04),
    ),
    Population("near-identical", "40 queries; nearly the same lists", Lists(units=40, skills=(1, 0.98), likeness=0.99)),
    Population(
        "hidden disasters",
        "60 queries; nearly the same lists, but the candidate has 4% of them backwards",
        Lists(units=60, skills=(1.3, 1.3), likeness=0.99, fooled=0.04),
    ),
    Population(
        "far apart", "50 queries; a good ranker against a nearly blind one", Lists(50, skills=(1.5, 0.1), likeness=0)
    ),
    Population("many queries", "150 queries", Lists(units=150), effort=0.7),
]

RESAMPLED = [each for each in POPULATIONS if each.name in ("small groups", "clustered units")]


EQUAL_GROUPS = [
    EqualGroups("30 groups of 15 queries", Lists(units=15), 30, ["ndcg@5", "mrr"]),
    EqualGroups("20 groups with rare disasters", Lists(units=30, skills=(3.5, 2), fooled=0.04), 20, ["map"]),
    EqualGroups("6 groups of clustered units", _CLUSTERED, 6, ["precision@5", "hit_rate@3"]),
]
