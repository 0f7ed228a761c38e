"""The keys of a check. The compiler knows which of them each kind takes."""

from typing import Annotated, Literal

from evalpact.spec.evidence_blocks import Severity
from evalpact.spec.shape import Block, ByForm, Scalar, key
from evalpact.spec.times import Length
from evalpact.spec.values import (
    ANY_SCALAR,
    ColumnName,
    ColumnNames,
    FilePath,
    NotNegative,
    Number,
    NumberOrPercent,
    Sql,
    choice,
    text,
)

# Each has a file of this name in `compiler/checks` and in `runtime/checks`.
KINDS = (
    "duplicates",
    "identity",
    "temporal",
    "target",
    "preprocessing",
    "point_in_time",
    "drift",
    "replay",
    "folds",
    "requires",
)

Feature = Annotated[str, Scalar(text, "a column or SQL", ANY_SCALAR)]
Aggregate = Annotated[Literal["last", "sum", "count", "mean"], choice("last", "sum", "count", "mean")]


class OtherRowsBlock(Block):
    where: Sql = key("Picks the other rows from the data's own file, before the cohort and the window.")


class FittedBlock(Block):
    mean: Number | None = key("The mean that preprocessing uses.", None)
    std: NotNegative | None = key("Its standard deviation, of the sample or of the population.", None)
    min: Number | None = key("Its least value.", None)
    max: Number | None = key("Its greatest value.", None)
    median: Number | None = key("Its median.", None)


class CheckBlock(Block):
    check: Annotated[str, choice(*KINDS)] = key(f"The kind of check: {', '.join(KINDS)}.")
    at_most: NumberOrPercent | None = key(
        "The highest value that passes: 0.95 for `target`, 0.25 for PSI and 0 for a count, unless stated.", None
    )
    severity: Severity = key("A check that only warns is shown, and left out of the verdict.", "block")
    against: Annotated[FilePath | OtherRowsBlock, ByForm()] | None = key(
        "The rows to compare with: a path, or `{where: SQL}` for other rows of the same file.", None
    )
    features: Annotated[Feature | list[Feature], ByForm()] | None = key("The columns, or SQL, to look at.", None)
    fitted: Annotated[FilePath | dict[str, FittedBlock], ByForm()] | None = key(
        "The statistics that preprocessing uses, as `{COLUMN: {mean: 4.2}}`, or the path of such a JSON file.", None
    )
    feature: ColumnName | None = key("The data's column that should be what was knowable at the row's time.", None)
    entity: ColumnNames | None = key("The columns, in both files, that say whom an event is about.", None)
    event_at: ColumnName | None = key("When each event happened.", None)
    known_at: ColumnName | None = key("When each version of an event became known.", None)
    value: ColumnName | None = key("Each event's value. Only `aggregate: count` needs none.", None)
    record: ColumnNames | None = key("The columns that the versions of one event share.", None)
    deleted: ColumnName | None = key("True in a version that withdraws its event.", None)
    window: Length | None = key("Only events this recent count.", None)
    aggregate: Aggregate | None = key("How events become the feature: `last` unless stated.", None)
    statistic: Annotated[Literal["psi", "ks"], choice("psi", "ks")] | None = key(
        "How drift is measured: `psi` unless stated, or Kolmogorov-Smirnov's `ks`.", None
    )
    tolerance: NotNegative | None = key("How far a live number may be from the offline one: 0 unless stated.", None)
    column: ColumnName | None = key("Each row's fold: `data.fold` unless stated.", None)
    report: FilePath | None = key("The folder of the earlier stage's report.", None)
    signed: FilePath | None = key("An allowed-signers file. One of them must have signed that report.", None)
