"""Lines and tables as text for a terminal."""

import textwrap
from collections.abc import Iterable, Iterator
from unicodedata import category

from click import style

from scatlab.pages.content import Block, TextTable

_MOST_ROWS = 200
_NARROWEST_WRAPPED = 24  # letters


def _harmless(text: str) -> str:
    """A user's text, unable to steer the terminal."""
    return "".join("?" if category(letter) in ("Cc", "Cs", "Zl", "Zp") else letter for letter in text)


def _table_lines(table: TextTable, width: int | None) -> Iterator[str]:
    """Names are never cut. A last column of words is wrapped, if it can then fit the width."""
    rows = [[_harmless(text) for text in row] for row in (table.headings, *table.cells)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    aligners = [str.ljust if is_left else str.rjust for is_left in table.aligns_left]
    indent = sum(widths[:-1]) + 2 * len(widths[:-1])
    room = width - indent if width and table.aligns_left[-1] else 0
    if table.caption:
        yield style(_harmless(table.caption), bold=True)
    for number, row in enumerate(rows):
        if room >= _NARROWEST_WRAPPED:
            row[-1] = ("\n" + " " * indent).join(textwrap.wrap(row[-1], room, break_long_words=False))
        line = "  ".join(align(text, size) for align, text, size in zip(aligners, row, widths, strict=True))
        yield style(line.rstrip(), dim=number == 0, bold=number - 1 in table.marked)
    if table.note:
        yield textwrap.fill(_harmless(table.note.replace("`", "")), width or 120)


def as_text(blocks: Iterable[Block], width: int | None = None) -> str:
    """It has bold and dim parts, which `click.echo` leaves plain away from a terminal."""
    lines: list[str] = []
    for block in blocks:
        if isinstance(block, str):
            lines.append(_harmless(block))
        elif block.rows:
            if lines and lines[-1]:
                lines.append("")
            lines += [*_table_lines(block.head(_MOST_ROWS), width), ""]
    return "\n".join(lines).rstrip("\n")
