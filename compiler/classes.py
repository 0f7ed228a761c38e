"""When two spellings name the same class."""

import re
from decimal import Context, Decimal

from evalpact.compiler.plan import fold_name

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,3})?", re.ASCII)
_BOOLEANS = {"true": "1", "false": "0"}

# What marks a missing value in a number, time or label column, beside an empty cell.
MISSING_MARKS = frozenset({"na", "n/a", "nan", "null", "none", "#n/a", "<na>", "\\n"})


def class_key(value: str) -> str:
    """One spelling for a class: `Fraud` is `fraud`, and `1.0` and `TRUE` are `1`."""
    folded = fold_name(value)
    if _NUMBER.fullmatch(folded):
        every_digit = Context(prec=len(folded))
        return f"{every_digit.plus(Decimal(folded).normalize(every_digit)):f}"  # plus turns -0 into 0
    return _BOOLEANS.get(folded, folded)
