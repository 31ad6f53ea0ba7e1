"""What every result can do: say its finding, and show itself in a terminal, in a notebook, as JSON and as a page."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from click import unstyle

from scatlab.errors import notes_so_far
from scatlab.files import PathLike, expanded, write_file
from scatlab.pages.content import Block, Page
from scatlab.pages.terminal import as_text

if TYPE_CHECKING:
    from pandas import DataFrame

Row = dict[str, Any]


def frame_of(rows: Iterable[Any]) -> "DataFrame":
    """pandas is imported late, since a command that only prints should not wait for it."""
    import pandas as pd

    return pd.DataFrame(list(rows))


def json_rows(frame: "DataFrame") -> list[Row]:
    """With null for a missing value."""
    rows: list[Row] = json.loads(frame.to_json(orient="records"))
    return rows


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class StudyResult(ABC):
    """A subclass is a frozen dataclass with `repr=False`.

    If it is made within `errors.keeping_notes`, its `caveats` are all that has been noted there.
    """

    caveats: tuple[str, ...] = field(default_factory=notes_so_far)

    @abstractmethod
    def finding(self) -> str:
        """The result in a sentence or two."""

    @abstractmethod
    def _details(self) -> Iterable[Block]:
        """What follows the finding in a terminal or a notebook. It needs no matplotlib."""

    @abstractmethod
    def _json(self) -> Row: ...

    def _doubts(self) -> Iterable[str]:
        """Caveats that follow from the figures themselves, such as a best value at the end of its range."""
        return ()

    def all_caveats(self) -> list[str]:
        """All that a reader of the figures should know."""
        return list(dict.fromkeys([*self._doubts(), *self.caveats]))

    def blocks(self) -> list[Block]:
        return [self.finding(), *self._details()]

    def as_dict(self) -> Row:
        """What the command prints with `--json`."""
        return {**self._json(), "caveats": self.all_caveats()}

    def __repr__(self) -> str:
        return unstyle(as_text([*self.blocks(), *(f"Note: {caveat}" for caveat in self.all_caveats())]))

    def _repr_html_(self) -> str:
        from scatlab.pages.html import notebook_html

        return notebook_html(self.finding(), self.all_caveats(), self._details())


class ReportedResult(StudyResult):
    """A result that has a page of its own."""

    @abstractmethod
    def _page(self) -> Page: ...

    def report(self, path: PathLike) -> None:
        """Writes a self-contained HTML page."""
        from scatlab.pages.html import page_html

        page = page_html(self.finding(), self.all_caveats(), self._page())
        write_file(expanded(path), page.encode(errors="replace"))
