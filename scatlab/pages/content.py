"""What a result has to show, as plain data. The terminal, a notebook and a page all work from this.

In notes, captions and caveats, a page shows the text between backticks as code.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from scatlab.stats import Estimate

# The plotting area in inches, without its labels. Two such charts fit side by side, and one fits a phone.
SIZE = (4.0, 2.4)
PAR_AND_POINTS = (
    "Par is the win rate of a player who is as good as the others, such as 25% at a table of four. "
    "A point of win rate is one percentage point of games won."
)


class TextTable(NamedTuple):
    """Figures that are ready to read. The first column heads the rows, and None shows as a dash."""

    caption: str
    rows: Sequence[Mapping[str, str | None]]  # by heading
    words: Collection[str] = ()  # the columns, besides the first, that hold words and so align left
    marked: Collection[int] = ()  # the rows to stress
    folded: bool = False  # on a page, it opens on a click
    note: str = ""

    @property
    def headings(self) -> list[str]:
        return list(self.rows[0])

    @property
    def aligns_left(self) -> list[bool]:
        return [place == 0 or heading in self.words for place, heading in enumerate(self.headings)]

    @property
    def cells(self) -> list[list[str]]:
        return [["–" if text is None else text for text in row.values()] for row in self.rows]

    def head(self, most: int) -> "TextTable":
        """With no more rows than that, and a note of any that are left out."""
        if len(self.rows) <= most:
            return self
        note = f"These are the first {most} of {len(self.rows):,} rows; `--json` gives them all. {self.note}"
        return self._replace(rows=self.rows[:most], note=note.strip())


class Chart(NamedTuple):
    draw: Callable[["Axes"], object]  # is given a fresh Axes of `size` inches; labels and keys may lie outside it
    title: str
    alt: str  # tells a reader who cannot see the picture what it shows
    caption: str = ""
    size: tuple[float, float] = SIZE


class Section(NamedTuple):
    """A heading, a note, and then charts above tables."""

    title: str
    charts: Sequence[Chart] = ()
    tables: Sequence[TextTable] = ()
    note: str = ""


class Page(NamedTuple):
    """A report, apart from its finding and caveats. It holds no dates, so the same result gives the same bytes."""

    name: str
    kind: str
    figures: Mapping[str, str]  # a few for the top of the page, by label
    sections: Sequence[Section]
    command: str  # that repeats the study
    facts: Sequence[tuple[str, str]]  # on how it was made
    terms: str = PAR_AND_POINTS


Block = str | TextTable  # a line of text, or a table


def with_interval(heading: str, estimate: "Estimate", spec: str) -> dict[str, str]:
    """Two columns of a table: a figure, and its interval."""
    return {heading: estimate.figure(spec), "95% interval": estimate.interval(spec)}


def listed(names: Sequence[str], most: int = 3) -> str:
    """Such as "a, b and c", or past `most` names, "a, b and 5 others"."""
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1:,} others"]
    if len(names) == 1:
        return names[0]
    return f"{', '.join(names[:-1])} and {names[-1]}"
