"""Features that give the label away."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from evalpact.compiler.checks.entry import Entry, Scale
from evalpact.compiler.checks.features import Feature, each_of
from evalpact.compiler.checks.kind import Kind
from evalpact.compiler.spelling import number_text
from evalpact.compiler.tasks.task import NEEDS_LABEL


@dataclass(frozen=True, kw_only=True)
class Target(Kind):
    required = ("features",)

    features: tuple[Feature, ...]

    @classmethod
    def unmet(cls, entry: Entry) -> Iterator[str]:
        if not entry.task.predicts_label:
            yield f"a label that the models predict, and `task: {entry.task.name}` has none"
        elif entry.task.is_shadow:
            yield NEEDS_LABEL

    @classmethod
    def compile(cls, entry: Entry) -> Self:
        return cls(**entry.shared(Scale("this AUC", 0.5, 1, usual_bound=0.95)), features=entry.features)

    @property
    def clause(self) -> str:
        bound = f"an AUC of at most {number_text(self.at_most)}"
        return f"{each_of(self.features)}, on its own, predicts the label with {bound}"
