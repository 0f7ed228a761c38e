"""Intervals for a value from 0 to 1: Wilson's, on the number of coin tosses that would be as uncertain."""

from collections.abc import Callable

import numpy as np

from evalpact.metrics.intervals.evidence import FEWEST_UNITS, Bounds, BoundsAt, Evidence, Interval, normal_critical
from evalpact.metrics.metric import Array, divide

# With this few outcomes on one side Wilson's interval is too short, and the exact one is added to it.
_FEW_OUTCOMES = 3


def equivalent_tosses(evidence: Evidence, most: Array | float = np.inf) -> Bounds:
    """For the lower bound and for the upper. For a plain share of rows, each is exactly the number of rows."""
    share = np.clip(evidence.value, 0, 1)

    def tosses(room: Array, imagined: Array) -> Array:
        found = divide(share * (1 - share) + room * imagined, evidence.variance + imagined**2)
        return np.minimum(np.where(room > 0, found, evidence.units), most)

    return tosses(share, evidence.imagined[0]), tosses(1 - share, evidence.imagined[1])


def bounded_interval(evidence: Evidence, most_tosses: Array | float = np.inf) -> Interval:
    share = np.clip(evidence.value, 0, 1)
    down, up = equivalent_tosses(evidence, most_tosses)

    def both_sides(lower: Callable[[Array, Array, float], Array]) -> BoundsAt:
        return lambda level: (lower(share, down, level) - evidence.lift, 1 - lower(1 - share, up, level))

    return Interval(
        method="wilson",
        at=both_sides(_wilson_lower),
        exact_at=both_sides(_clopper_pearson_lower),
        too_few=evidence.units < FEWEST_UNITS,
    )


def _wilson_lower(share: Array, tosses: Array, level: float) -> Array:
    pull = normal_critical(level) ** 2 / tosses
    low = (share + pull / 2 - np.sqrt(pull * share * (1 - share) + pull**2 / 4)) / (1 + pull)
    edge = np.minimum(share, 1 - share) * tosses <= _FEW_OUTCOMES + 1e-9
    low[edge] = np.minimum(low[edge], _clopper_pearson_lower(share[edge], tosses[edge], level))
    return np.maximum(low, 0)


def _clopper_pearson_lower(share: Array, tosses: Array, level: float) -> Array:
    from scipy.special import betaincinv

    heads, tails = share * tosses, (1 - share) * tosses
    return np.where(heads <= 0, 0.0, betaincinv(heads, tails + 1, (1 - level) / 2))
