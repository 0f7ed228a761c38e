"""Types the features that the contract leaves to the data: by every cell on both sides, never by a sample."""

from collections.abc import Collection, Sequence
from contextlib import suppress

import numpy as np
import pyarrow.compute as pc

from evalpact.compiler.checks.features import Feature
from evalpact.compiler.plan import ColumnType, Refusal
from evalpact.runtime.checks.rows import Field, FieldType, Rows
from evalpact.runtime.reading.arrays import Mask, holds
from evalpact.runtime.reading.chunk import Chunk, What
from evalpact.runtime.reading.texts import is_one_of

_LAST_EXACT = 2.0**53  # past it, two whole numbers can be one float
_LOOKS_LIKE = {
    "number": r"^[+-]?\p{Sc}? ?\d[\d.,'’\pZ]*([%\p{Sc}]| \pL{1,3})?$",
    "time": r"^\d+([.,]\d+)?$|^\d+[-/.]\d+[-/.]\d+",
}
_INFINITE = [sign + word for sign in ("", "+", "-") for word in ("inf", "infinity")]


def feature_fields(features: Sequence[Feature], *sides: Rows, exact: bool = False) -> dict[str, Field]:
    """The features as f0, f1, …, in order. With `exact`, long ids stay text, since equality is what counts."""
    untyped = [each.source for each in features if each.type is None and isinstance(each.source, str)]
    found = [types_found(side, untyped, exact=exact) for side in sides]
    keys = (*sides[0].plan.data.key, *sides[0].plan.data.unit)

    def type_of(feature: Feature) -> FieldType:
        if feature.type == "text" and feature.source in keys:
            return "key"
        return feature.type or shared_type(
            [(side, feature.source, each[feature.source]) for side, each in zip(sides, found, strict=True)]
        )

    return {f"f{index}": Field(each.source, type_of(each)) for index, each in enumerate(features)}


def types_found(rows: Rows, columns: Collection[str], *, exact: bool) -> dict[What, set[FieldType]]:
    """What each column's cells are, chunk by chunk, for as long as that could change its type."""
    found: dict[What, set[FieldType]] = {column: set() for column in columns}
    for chunk, live in rows.chunks(list(columns)) if columns else ():
        if not (undecided := [column for column in columns if common_type(found[column]) != "key"]):
            break
        for column in undecided:
            found[column] |= _types_in(chunk, column, live, exact=exact)
    return found


def shared_type(sides: Sequence[tuple[Rows, What, set[FieldType]]]) -> FieldType:
    """Refuses numbers or times that one side spells in a way that cannot be read: as text, none would match."""
    kinds = [common_type(found) for _, _, found in sides if found]
    if len(set(kinds)) > 1:
        kind: ColumnType = "time" if "time" in kinds else "number"
        for rows, column, _ in sides:
            for chunk, live in rows.chunks(Field(column, kind).columns):
                looks_so = holds(pc.match_substring_regex(chunk.typed(column, "text", live), _LOOKS_LIKE[kind]))
                try:
                    chunk.typed(column, kind, live & looks_so)
                except Refusal as refusal:
                    raise Refusal(f"{refusal} If the column is text, declare that under `columns`.") from None
    return common_type(*(found for _, _, found in sides))


def common_type(*found: set[FieldType]) -> FieldType:
    """Anything but all numbers or all times is read as keys are, so that `7.0` is still `7`."""
    types = set().union(*found) or {"number"}
    return types.pop() if len(types) == 1 else "key"


def _types_in(chunk: Chunk, column: str, live: Mask, *, exact: bool) -> set[FieldType]:
    with suppress(Refusal):
        sizes = np.abs(chunk.numbers(column, live)[live])
        if exact and (sizes >= _LAST_EXACT).any():
            return {"key"}
        return set() if np.isnan(sizes).all() else {"number"}
    with suppress(Refusal):
        chunk.times(column, live)
        return {"time"}
    with suppress(Refusal):  # a ratio that ran over is still a number, to be refused as one
        chunk.numbers(column, live & ~is_one_of(chunk.typed(column, "text", live), _INFINITE))
        return {"number"}
    return {"key"}
