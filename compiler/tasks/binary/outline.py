"""Where a binary plan's fields differ from its contract's keys."""

from collections.abc import Callable
from typing import Any

from evalpact.compiler.diff.written import Outline, Spelling, bare, one_or_more, with_value, without
from evalpact.compiler.spelling import number_text, percent_text
from evalpact.compiler.tasks.binary.plan import BinaryLabel, BinaryModel, BinaryPlan, Quota, Tuned

_CLASSES = (("label",), ("label", "positive"), ("label", "negative"))


def _plan(keys: Outline, plan: BinaryPlan, _: BinaryPlan) -> Any:
    return with_value(without(keys, "ties"), ("decision", "ties"), plan.ties)


def _label(keys: Outline, label: BinaryLabel, _: BinaryPlan) -> Any:
    return keys | {key: one_or_more([bare(each) for each in keys[key]]) for key in ("positive", "negative")}


def _model(keys: Outline, model: BinaryModel, plan: BinaryPlan) -> Any:
    if model.constant is None or plan.label is None:
        return keys
    classes = plan.label.positive if model.constant else plan.label.negative
    return keys | {"constant": Spelling(classes[0], model.constant, hangs_on=_CLASSES)}


def _quota(keys: Outline, quota: Quota, _: BinaryPlan) -> Any:
    if quota.per == "rows":
        return keys["amount"]
    return percent_text(quota.amount) if quota.per == "share" else f"{number_text(quota.amount)}/day"


def _tuned(keys: Outline, tuned: Tuned, _: BinaryPlan) -> Any:
    return tuned.goal if tuned.target is None else {tuned.goal: keys["target"]}


REWRITES: dict[type, Callable[..., Any]] = {
    BinaryPlan: _plan,
    BinaryLabel: _label,
    BinaryModel: _model,
    Quota: _quota,
    Tuned: _tuned,
}
