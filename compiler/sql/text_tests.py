"""The values that SQL looks for in text columns. The runtime holds them against how a file spells its cells."""

from collections.abc import Iterator

from evalpact.compiler.sql.tree import Call, Name, Node, Value, walk

_EQUALITIES = ("=", "!=", "is distinct from", "in", "nullif")


def text_tests(tree: Node) -> Iterator[tuple[str, str | None]]:
    """Each column with a value that it is compared with, or with None where it is tested for null."""
    for call in (node for node in walk(tree) if isinstance(node, Call)):
        if call.function in _EQUALITIES:
            values = [each.value for each in call.arguments if isinstance(each, Value) and isinstance(each.value, str)]
            yield from ((column, value) for each in call.arguments for column in _columns(each) for value in values)
        elif call.function == "is null" and isinstance(call.arguments[0], Name):
            yield from ((column, None) for column in _columns(call.arguments[0]))


def _columns(node: Node) -> Iterator[str]:
    """The text columns whose cells the node gives as they are."""
    if isinstance(node, Name) and node.scope == "column" and node.kind == "text":
        yield node.name
    elif isinstance(node, Call) and node.function in ("coalesce", "trim"):
        for argument in node.arguments:
            yield from _columns(argument)
