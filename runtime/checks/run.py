"""Runs a plan's checks. Each is found by its name: `drift` is the function `drift` in `drift.py`."""

from collections.abc import Sequence
from pathlib import Path
from pkgutil import resolve_name

import duckdb
import numpy as np
import pyarrow as pa

from evalpact.compiler.plan import Refusal
from evalpact.runtime.batch import ROW
from evalpact.runtime.checks.inspection import Inspection
from evalpact.runtime.checks.rows import Marked, Rows
from evalpact.runtime.estimation.fit import Scene
from evalpact.runtime.reading.database import connect
from evalpact.runtime.reading.sources import Source
from evalpact.runtime.reading.spool import no_room
from evalpact.runtime.results import CheckOutcome

_MEMORY = "512MiB"
_MOST_THREADS = 4  # each needs its share of that memory


def run_checks(scene: Scene, data: Source, spill: Path, required: Sequence[CheckOutcome]) -> tuple[CheckOutcome, ...]:
    """`required` has the outcomes that only the caller can work out, in the order of their checks."""
    marked = Marked(np.concatenate(list(scene.rows.scan(lambda batch: batch[ROW]))))
    evaluated = Rows(scene.plan, data, spill, marked)
    handed_in = iter(required)
    threads = min(pa.cpu_count(), _MOST_THREADS)
    outcomes: list[CheckOutcome] = []
    for number, check in enumerate(scene.plan.checks):
        inspect = resolve_name(f"evalpact.runtime.checks.{check.check}:{check.check}")
        try:
            with connect(memory=_MEMORY, threads=threads, spill=spill / f"check-{number}") as database:
                outcomes += inspect(check, Inspection(scene, data, spill, check, evaluated, database, handed_in))
        except Refusal as refusal:
            raise Refusal(f"In the check `{check.check}`: {refusal}") from None
        except (duckdb.IOException, duckdb.OutOfMemoryException) as error:
            raise no_room(error) from None
    return tuple(outcomes)
