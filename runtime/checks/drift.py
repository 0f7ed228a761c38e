"""Features that are spread differently in the evaluated rows than in the reference."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from evalpact.compiler.checks.drift import Drift
from evalpact.compiler.plan import MISSING_GROUP, Refusal
from evalpact.metrics.checks import decile_cuts, kolmogorov_smirnov, stability_index
from evalpact.metrics.metric import Array
from evalpact.runtime.checks.features import feature_fields
from evalpact.runtime.checks.inspection import Inspection
from evalpact.runtime.checks.rows import Field
from evalpact.runtime.reading.table import BATCH_ROWS
from evalpact.runtime.results import CheckOutcome, Shift
from evalpact.runtime.wording import counted

POOLED = "(other)"
MOST_NAMED = 12
FEWEST_NAMED = 10  # rows; a rarer value might point to a person
_LAST_DIGIT = 1e-14
_PSI = "population stability index"
_TABLES = ("other", "evaluated")


@dataclass(frozen=True)
class Spread:
    """`counts` has the reference's rows and then the evaluated ones, for each of the bins that a report shows."""

    value: float
    bins: list[str]
    counts: Array
    bins_used: int  # by the statistic
    measure: str


def drift(check: Drift, inspection: Inspection) -> Iterator[CheckOutcome]:
    fields = feature_fields(check.features, inspection.evaluated, inspection.other)
    if check.statistic == "ks":
        fields = {name: _with_an_order(field) for name, field in fields.items()}
    try:
        inspection.load_both(fields)
    except Refusal as refusal:
        hint = " For categories, use `statistic: psi`." if check.statistic == "ks" and "number" in str(refusal) else ""
        raise Refusal(f"{refusal}{hint}") from None
    for feature, (name, field) in zip(check.features, fields.items(), strict=True):
        rows, filled = np.array([inspection.one(f"select count(*), count({name}) from {each}") for each in _TABLES]).T
        if not (filled.all() if check.statistic == "ks" else rows.all() and filled.any()):
            side = "the evaluated rows" if filled[0] else inspection.there
            reason = f"Nothing was compared: no row has a value for `{feature.name}` in {side}."
            advice = "Check that `against` names the right rows, and that the feature is filled in."
            yield inspection.inconclusive(reason, advice, feature.name)
        elif field.is_ordered:
            yield _outcome(check, inspection, feature.name, _by_deciles(check, inspection, name, field, rows - filled))
        else:
            yield _outcome(check, inspection, feature.name, _by_category(inspection, name, rows - filled))


def _with_an_order(field: Field) -> Field:
    return field if field.is_ordered else replace(field, type="number")


def _by_deciles(check: Drift, inspection: Inspection, name: str, field: Field, missing: Array) -> Spread:
    reference, evaluated = (
        np.sort(inspection.arrays(f"select {name}::double from {table} where {name} is not null")[0])
        for table in _TABLES
    )
    if field.type == "number":
        evaluated = _snapped(evaluated, reference)
        reference = _snapped(reference, reference)
    cuts = decile_cuts(reference)
    counts = [np.diff([0, *np.searchsorted(values, cuts), len(values)]) for values in (reference, evaluated)]
    both = np.column_stack([counts, missing])
    bins, used = [*_bin_names(cuts, field), MISSING_GROUP], int(both.any(axis=0).sum())
    if check.statistic == "ks":
        return Spread(kolmogorov_smirnov(reference, evaluated), bins, both, used, "Kolmogorov-Smirnov distance")
    return Spread(stability_index(*both), bins, both, used, _PSI)


def _snapped(values: Array, reference: Array) -> Array:
    """R and spreadsheets save 15 digits, and a fraction that many rows share must stay one value in both files.

    These values are sorted, so a search does it without the slow printing that `duplicates` needs.
    """
    if not len(reference):
        return values
    snapped = np.empty_like(values)
    for start in range(0, len(values), BATCH_ROWS):
        own = values[start : start + BATCH_ROWS]
        reach = np.minimum(_LAST_DIGIT * np.abs(own), 0.5)  # two whole numbers stay two
        near = reference.take(np.searchsorted(reference, own - reach), mode="clip")
        snapped[start : start + BATCH_ROWS] = np.where(np.abs(near - own) <= reach, near, own)
    return snapped


def _bin_names(cuts: Array, field: Field) -> Iterator[str]:
    just_above = {after: before for before, after in pairwise(cuts) if after == np.nextafter(before, np.inf)}
    edges = [cut for cut in cuts if cut not in just_above]
    if field.type == "time":
        written = [str(np.datetime64(int(edge), "us").astype("datetime64[m]")) for edge in edges]
    else:
        rounded = ([f"{float(f'{edge:.{digits}g}') + 0:,.15g}" for edge in edges] for digits in range(3, 16))
        written = next((each for each in rounded if len(set(each)) == len(edges)), list(map(str, edges)))
    names = dict(zip(edges, written, strict=True))
    for low, high in pairwise([None, *cuts, None]):
        start = f"over {names[just_above[low]]}" if low in just_above else names.get(low)
        if high in just_above:
            yield f"{start}"
        elif high is not None:
            yield f"{start} to under {names[high]}" if start else f"under {names[high]}"
        else:
            yield "any value" if not start else start if low in just_above else f"{start} or more"


def _by_category(inspection: Inspection, name: str, missing: Array) -> Spread:
    """Whatever the reference never had shares one bin."""
    inspection.database.execute(f"""
        create or replace table categories as
        select category, count(*) filter (is_other) as before, count(*) filter (not is_other) as after
        from (select {name} as category, true as is_other from other union all select {name}, false from evaluated)
        where category is not null group by category
    """)
    known = np.array(inspection.arrays("select before, after from categories where before > 0"), np.int64)
    (new,) = inspection.one("select coalesce(sum(after), 0) from categories where before = 0")
    every = np.column_stack([known, [0, new], missing])
    named = inspection.database.sql(f"""
        from categories where before + after >= {FEWEST_NAMED} order by before + after desc, category limit {MOST_NAMED}
    """).fetchall()
    counts = np.array([each[1:] for each in named], np.int64).reshape(-1, 2).T
    shown = np.column_stack([counts, every.sum(axis=1) - counts.sum(axis=1) - missing, missing])
    bins = [*(each[0] for each in named), POOLED, MISSING_GROUP]
    return Spread(stability_index(*every), bins, shown, int(every.any(axis=0).sum()), f"{_PSI} of its categories")


def _outcome(check: Drift, inspection: Inspection, name: str, spread: Spread) -> CheckOutcome:
    rows = spread.counts.sum(axis=1)
    before, after = spread.counts / rows[:, None]
    used = np.flatnonzero(spread.counts.any(axis=0))
    shift = Shift(
        bins=tuple(spread.bins[each] for each in used),
        reference=tuple(before[used].tolist()),
        evaluated=tuple(after[used].tolist()),
    )

    def change(index: int) -> str:
        return f"`{spread.bins[index]}` went from {before[index]:.1%} of the rows there to {after[index]:.1%} here"

    moved, there = spread.value > check.at_most, inspection.there
    reason = (
        f"`{name}` is spread {'differently' if moved else 'much the same'} in the {counted(rows[1], 'evaluated row')} "
        f"{'than' if moved else 'as'} in {there}. The {spread.measure} is {spread.value:.3f}, "
        f"where 0 is no change and the limit is {check.at_most:g}."
    )
    if moved:
        if (after != before).any():  # else all of it is among the pooled categories
            reason += f" The largest change: {change(int(np.abs(after - before).argmax()))}."
        if check.statistic == "psi" and (spread.bins_used - 1) * (1 / rows).sum() > check.at_most / 2:
            reason += f" Its {spread.bins_used:,} bins are many for so few rows, so part of this may be chance."
        reason += " What holds for one set of rows may not hold for the other."
    advice = (
        f"Check first whether `{name}` is still collected in the same way. If the world has changed, "
        "train and evaluate on rows like those that the model will meet."
    )
    outcome = inspection.found(spread.value, reason, advice, compared=int(rows[1]), subject=name, shift=shift)
    if check.statistic == "ks" and not moved and abs(after[-1] - before[-1]) > check.at_most:
        reason = f"The values of `{name}` are spread much as in {there}, but {change(-1)}, which `ks` cannot see."
        return replace(outcome, verdict="inconclusive", reason=reason, advice=f"{advice} `psi` counts missing values.")
    return outcome
