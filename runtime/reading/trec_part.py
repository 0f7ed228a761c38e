"""TREC's files of judgments and of runs: no header, and fields that any white space separates."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa

from evalpact.compiler.plan import Refusal
from evalpact.metrics.metric import Array
from evalpact.runtime.reading.arrays import TEXT, from_numpy
from evalpact.runtime.reading.header import positions
from evalpact.runtime.reading.messages import shown
from evalpact.runtime.reading.part import Part, Request
from evalpact.runtime.reading.text_blocks import Block, TextFile, parse_ahead
from evalpact.runtime.wording import counted

_FIELDS = {
    "qrels": ["query", "iteration", "item", "grade"],
    "run": ["query", "iteration", "item", "rank", "score", "tag"],
}


class TrecPart(Part):
    def __init__(self, file: TextFile, request: Request) -> None:
        self.name = file.name
        self._file = file
        self._kind = "run" if request.format == "trec run" else "qrels"
        if all(block.data.isspace() for block in file.blocks()):
            raise Refusal(f"{self.name} is empty. Check that it was written in full.")
        self.header = _FIELDS[self._kind]
        self._positions = positions(self.header, request, self.name)
        self.types = dict.fromkeys(self._positions, TEXT)

    def read(self, columns: Sequence[str]) -> Iterator[pa.Table]:
        def parse(block: Block) -> pa.Table:
            pieces, lines = self._split(block)
            firsts = 2 * len(self.header) * np.arange(len(lines))
            return pa.table({name: pieces.take(from_numpy(firsts + 2 * self._positions[name])) for name in columns})

        return parse_ahead(parse, self._file.blocks())

    def place(self, row: int) -> str:
        for block in self._file.blocks():
            lines = self._split(block)[1]
            if row < len(lines):
                return f"{self.name}, line {block.line + int(lines[row]):,}"
            row -= len(lines)
        raise IndexError(row)

    def _split(self, block: Block) -> tuple[pa.Array, Array]:
        """Each field and then the space after it, with no copy; and the lines of the block that are not empty."""
        data = np.frombuffer(block.data, np.uint8)
        is_space = (data == ord(" ")) | (data - ord("\t") <= ord("\r") - ord("\t"))  # a lower byte wraps round
        edges = np.flatnonzero(np.diff(is_space, prepend=True))
        widths = np.diff(np.searchsorted(edges, np.flatnonzero(data == ord("\n")), "right") // 2, prepend=0)
        if (ragged := (widths > 0) & (widths != len(self.header))).any():
            line = int(ragged.argmax())
            text = block.data.split(b"\n")[line].strip().decode()
            raise Refusal(
                f"{self.name}, line {block.line + line:,}: {shown(text)} has {counted(int(widths[line]), 'field')}, "
                f"but a line of a TREC {self._kind} file has {len(self.header)}: {', '.join(self.header)}. "
                "Mend the line. If this is another kind of file, note that `format: trec` reads judgments as data "
                "and a run as a model's file."
            )
        buffers = [None, pa.py_buffer(edges), pa.py_buffer(block.data)]
        pieces = pa.Array.from_buffers(TEXT, len(edges) - 1, buffers) if len(edges) else pa.nulls(0, TEXT)
        return pieces, np.flatnonzero(widths)
