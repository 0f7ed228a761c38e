"""The checks that every experiment runs: two on whether it is sound, and two on whether it is over."""

from collections.abc import Iterator

from evalpact.metrics.planning import LEAST_CHANCE, split_chance
from evalpact.runtime.results import CheckOutcome
from evalpact.runtime.tasks.experiment.census import Census
from evalpact.runtime.tasks.experiment.size import ONE_DAY

OF_SOUNDNESS = ("assignment", "sample_ratio")
OF_THE_END = ("sample_size", "duration")


def experiment_checks(census: Census) -> Iterator[CheckOutcome]:
    yield _assignment(census)
    yield _sample_ratio(census)
    if census.units_planned is not None:
        yield _sample_size(census, census.units_planned)
    if wanted := census.plan.experiment.min_duration:
        yield _duration(census, wanted / ONE_DAY)


def _assignment(census: Census) -> CheckOutcome:
    if census.in_both:
        reason = f"Some units were seen in both arms: {census.in_both:,}."
    elif census.plan.data.unit:
        reason = "Every unit was seen in one arm only."
    else:
        reason = "Each row is taken to be a unit of its own. If users or accounts were assigned, set data.unit."
    advice = "Assign each unit once, for example by a hash of its id, and start the experiment again."
    return CheckOutcome(
        check="assignment",
        value=census.in_both,
        at_most=0,
        verdict="fail" if census.in_both else "pass",
        own=False,
        reason=reason,
        advice=advice if census.in_both else None,
    )


def _sample_ratio(census: Census) -> CheckOutcome:
    share, units = census.plan.experiment.share, census.candidate + census.control
    chance = split_chance(census.candidate, census.control, share)
    broken = chance < LEAST_CHANCE
    advice = (
        "Check experiment.share, then look for what loses units from one arm: a crash before logging, a change of "
        "share midway, or a cohort rule on something that the arm affects."
    )
    return CheckOutcome(
        check="sample_ratio",
        value=chance,
        verdict="fail" if broken else "pass",
        own=False,
        reason=(
            f"The candidate arm has {census.candidate:,} of {units:,} units ({100 * census.candidate / units:.4g}%), "
            f"and {100 * share:g}% were planned. "
            + ("Chance gives so large a gap less than once in 1,000 times." if broken else "Chance can explain that.")
        ),
        advice=advice if broken else None,
    )


def _sample_size(census: Census, planned: int) -> CheckOutcome:
    advice = "Keep the experiment running. An early trend cannot pass, though clear harm fails at once."
    return CheckOutcome(
        check="sample_size",
        value=census.smaller_arm,
        verdict="inconclusive" if census.units_lacking else "pass",
        own=False,
        reason=f"The plan needs {planned:,} units in the smaller arm, which has {census.smaller_arm:,}.",
        advice=advice if census.units_lacking else None,
    )


def _duration(census: Census, wanted: float) -> CheckOutcome:
    days = census.span / ONE_DAY
    filled = ", and they reach both ends of a window that long" if days < wanted and not census.time_lacking else ""
    advice = "Keep the experiment running, so that it sees each day of the week and the novelty wears off."
    return CheckOutcome(
        check="duration",
        value=days,
        verdict="inconclusive" if census.time_lacking else "pass",
        own=False,
        # Rounded down, so that a span which falls short never reads as enough.
        reason=f"The plan needs {wanted:g} days. The rows span {int(days * 100) / 100:g}{filled}.",
        advice=advice if census.time_lacking else None,
    )
