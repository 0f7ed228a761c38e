"""An experiment's effects, each drawn against the bound that its gate sets."""

from collections.abc import Iterator

from evalpact.reports import numbers
from evalpact.reports.blocks import Block, Paragraph, SideBySide
from evalpact.reports.charts.shapes import Chart, Estimate, Guide, Intervals
from evalpact.reports.evidence import Evidence
from evalpact.reports.sections.gates import WORST_FIRST, gate_title
from evalpact.reports.sections.slices import MOST_DRAWN
from evalpact.reports.wording import outcome_mark, some_groups
from evalpact.runtime.results import GateOutcome, GroupOutcome

MOST_CHARTS = 12


def effects(evidence: Evidence) -> Iterator[Block]:
    results = evidence.results
    gates = [gate for gate in results.gates if gate.max_gap is None and (gate.value is not None or gate.groups)]
    if results.decision and gates:
        how = f"Each line is an estimate with its {evidence.level} interval. Values in the hatched part miss the bound."
        yield Paragraph(" ".join(filter(None, (how, evidence.doubt))))
        yield SideBySide([_chart(evidence, number, gate) for number, gate in enumerate(gates[:MOST_CHARTS], 1)])


def _chart(evidence: Evidence, number: int, gate: GateOutcome) -> Chart:
    scale, unit = (100, "%") if gate.relative else (1, "")

    def scaled(value: float | None) -> float | None:
        return None if value is None else value * scale

    def estimate(label: str, found: GateOutcome | GroupOutcome) -> Estimate:
        values = scaled(found.value), scaled(found.low), scaled(found.high)
        return Estimate(label, *values, "thin" if found.verdict == "not_judged" else None)

    kept = sorted(gate.groups, key=lambda one: WORST_FIRST.index(one.verdict))[:MOST_DRAWN]
    estimates = [estimate(one.group, one) for one in gate.groups if one in kept]
    guides = [Guide("no change", 0)] if gate.versus and 0 not in (gate.at_least, gate.at_most) else []
    guides += [
        Guide(f"{words} {numbers.estimate(bound * scale, bounds=[bound * scale])}{unit}", bound * scale, is_limit=True)
        for words, bound in (("at least", gate.at_least), ("at most", gate.at_most))
        if bound is not None
    ]
    allowed = scaled(gate.at_least), scaled(gate.at_most)
    shape = Intervals(estimates or [estimate(gate.group or "all rows", gate)], guides, allowed)
    title = evidence.title(gate.metric)
    title = f"Change in {title}{', in %' if unit else ''}" if gate.versus else title
    verdict = "" if evidence.doubt else f"{outcome_mark(gate)}: "
    rest = f" {some_groups(len(kept), len(gate.groups))}" if len(kept) < len(gate.groups) else ""
    return Chart(f"effect-{number}", title, f"{verdict}{gate_title(gate)}.{rest}", shape)
