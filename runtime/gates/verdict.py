"""Each gate's outcome, and the verdict over them all."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

from evalpact.compiler.describe import describe_gate
from evalpact.compiler.plan import Gate, Plan
from evalpact.runtime.entries import floors, known
from evalpact.runtime.estimation.fit import CANDIDATE, Fit, Fits
from evalpact.runtime.estimation.relative import relative
from evalpact.runtime.gates.forms import rule
from evalpact.runtime.gates.trial import Trial
from evalpact.runtime.measures import reads_decision
from evalpact.runtime.results import CheckOutcome, GateOutcome, Verdict
from evalpact.runtime.wording import sentence


def judge_gates(
    plan: Plan, fits: Mapping[str | None, Fits], doubt: str | None, evaluated: int, fail_level: float
) -> tuple[GateOutcome, ...]:
    """`fits` has the cohort's under None, and each challenge set's under its name."""
    return tuple(
        _judge_gate(plan, gate, fits[gate.challenge][gate.metric, gate.slice], doubt, evaluated, fail_level)
        for gate in plan.gates
    )


def _judge_gate(plan: Plan, gate: Gate, fit: Fit, doubt: str | None, evaluated: int, fail_level: float) -> GateOutcome:
    if gate.versus is None:
        estimate = fit.of(CANDIDATE)
    else:
        estimate = relative(fit, gate.versus) if gate.relative else fit.versus(gate.versus)
    trial = Trial(gate, fit, estimate, floors(plan, gate.challenge)[gate.slice], plan.uncertainty.level, fail_level)
    ruling = rule(trial)
    if doubt and ruling.verdict == "pass" and _is_about_decisions(plan, fit):
        ruling = replace(ruling, verdict="inconclusive", reason=doubt, deciding_group=None)
    return GateOutcome(
        name=gate.name,
        statement=describe_gate(gate),
        metric=gate.metric,
        versus=gate.versus,
        relative=gate.relative,
        slice=gate.slice,
        group=gate.group,
        challenge=gate.challenge,
        at_least=gate.at_least,
        at_most=gate.at_most,
        max_gap=gate.max_gap,
        by="estimate" if trial.by_value else gate.by,
        severity=gate.severity,
        verdict=ruling.verdict,
        reason=sentence(ruling.reason),
        value=known(ruling.value),
        low=known(ruling.low),
        high=known(ruling.high),
        more_rows=_about(evaluated * (ruling.growth - 1)) if ruling.growth else None,
        deciding_group=ruling.deciding_group,
        groups=ruling.groups,
    )


def overall_verdict(gates: Sequence[GateOutcome], checks: Sequence[CheckOutcome]) -> Verdict:
    """Only what the contract itself demands earns a pass: not a warning, and not a check that its task always runs."""
    deciding = {gate.verdict for gate in gates if gate.severity != "warn"}
    deciding |= {each.verdict for each in checks if each.severity != "warn" and (each.own or each.verdict != "pass")}
    ranked: tuple[Verdict, ...] = ("fail", "inconclusive", "pass")
    return next((verdict for verdict in ranked if verdict in deciding), "ungated")


def _is_about_decisions(plan: Plan, fit: Fit) -> bool:
    own = [measure for measure in plan.measures if measure.name == fit.metric.name]
    return "flags" in fit.metric.needs or any(map(reads_decision, own))


def _about(rows: float) -> int:
    """Rounded up to two significant digits, since it is a guess."""
    step = 10 ** max(0, math.floor(math.log10(max(rows, 1))) - 1)
    return max(1, math.ceil(rows / step - 1e-9)) * step
