"""The mutants that Cosmic Ray's operators make of the code in scope."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import parso
from cosmic_ray.ast import ast_nodes
from cosmic_ray.operators.operator import Operator
from cosmic_ray.operators.provider import OperatorProvider
from parso.tree import NodeOrLeaf
from scope import OTHERS, RULES

import evalpact.metrics

PACKAGE = Path(evalpact.metrics.__file__).parent.parent

# The first two need names chosen by hand, and the decorators here declare classes and properties.
_UNUSED = ("VariableReplacer", "VariableInserter", "RemoveDecorator")
_OPERATORS = [OperatorProvider()[name]() for name in OperatorProvider() if name not in _UNUSED]
_NO_ARITHMETIC = ("fstring", "raise_stmt", "assert_stmt", "decorator", "import_from")


@dataclass(frozen=True)
class Mutant:
    part: str
    file: str
    node: NodeOrLeaf
    operator: Operator
    index: int
    line: int
    column: int

    @property
    def name(self) -> str:
        return f"{self.file}:{self.line}:{self.column} {type(self.operator).__name__} {self.index}"

    @property
    def function(self) -> str:
        """The outermost function whose body holds it. There is none for code that runs at import."""
        return _function_of(self.node)

    @property
    def lines(self) -> range:
        """Those of its statement, or of the head of its `if` or `for`."""
        if statement := self.node.search_ancestor("simple_stmt"):
            return range(statement.start_pos[0], statement.end_pos[0])
        return range(self.line, self.line + 1)

    def source(self) -> str:
        parent = self.node.parent
        place = next(place for place, each in enumerate(parent.children) if each is self.node)
        # Operators change a node in place, so they get a copy, and the tree gets its own back.
        parent.children[place] = self.operator.mutate(copy.deepcopy(self.node, {id(parent): parent}), self.index)
        source = parent.get_root_node().get_code()
        parent.children[place] = self.node
        return source


def files_in_scope() -> list[str]:
    return list(_parts_by_file())


@cache
def _parts_by_file() -> dict[str, dict[str | None, str]]:
    """Each file's parts by function, with None for the rest of it."""
    found: dict[str, dict[str | None, str]] = {}
    for part, places in (RULES | OTHERS).items():
        for place in places:
            pattern, _, functions = place.partition("::")
            paths = sorted(PACKAGE.glob(pattern))
            if not paths or any(f"def {name}(" not in paths[0].read_text("utf-8") for name in functions.split()):
                raise SystemExit(f"scope.py names code that is not there: {place}")
            for path in paths:
                parts = found.setdefault(path.relative_to(PACKAGE).as_posix(), {})
                parts |= dict.fromkeys(functions.split() or [None], part)
    return found


def mutants_of(file: str) -> Iterator[Mutant]:
    parts = _parts_by_file()[file]
    for node in ast_nodes(parso.parse((PACKAGE / file).read_text("utf-8"))):
        if node.type in ("name", "string", "newline") or node.search_ancestor(*_NO_ARITHMETIC) or _in_annotation(node):
            continue
        if part := parts.get(_function_of(node), parts.get(None)):
            for operator in _OPERATORS:
                for index, (start, _) in enumerate(operator.mutation_positions(node)):
                    yield Mutant(part, file, node, operator, index, *start)


def _function_of(node: NodeOrLeaf) -> str:
    name = ""
    while node.parent:
        if node.parent.type == "funcdef" and node is node.parent.children[-1]:
            name = node.parent.name.value
        node = node.parent
    return name


def _in_annotation(node: NodeOrLeaf) -> bool:
    while parent := node.parent:
        if parent.type == "tfpdef" or (parent.type == "annassign" and node is parent.children[1]):
            return True
        if parent.type == "funcdef" and node is parent.annotation:
            return True
        node = parent
    return False
