"""The values that SQL looks for in text columns. The runtime holds them against how a file spells its cells."""

from collections.abc import Iterator

from evalpact.compiler.plan import TextTest
from evalpact.compiler.sql.tree import Call, Name, Node, Value, walk

_EQUALITIES = ("=", "!=", "is distinct from", "in", "nullif")


def text_tests(tree: Node) -> Iterator[TextTest]:
    for call in (node for node in walk(tree) if isinstance(node, Call)):
        if call.function in _EQUALITIES:
            literals = (each.value for each in call.arguments if isinstance(each, Value))
            if values := tuple(each for each in literals if each and isinstance(each, str)):
                yield from ((column, values) for each in call.arguments for column in _columns(each))
        elif call.function == "is null" and isinstance(call.arguments[0], Name):
            yield from ((column, (None,)) for column in _columns(call.arguments[0]))


def _columns(node: Node) -> Iterator[str]:
    """The text columns whose cells the node gives as they are."""
    if isinstance(node, Name) and node.scope == "column" and node.kind == "text":
        yield node.name
    elif isinstance(node, Call) and node.function in ("coalesce", "trim"):
        for argument in node.arguments:
            yield from _columns(argument)
