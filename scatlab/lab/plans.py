"""A plan: the tables to play, and the results that their games will fill."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import NamedTuple

from scatlab.errors import notes_so_far
from scatlab.lab.play.cells import Cell
from scatlab.lab.results import Results
from scatlab.lab.spec.designs import Design
from scatlab.lab.spec.origins import Origins
from scatlab.lab.spec.table import Table
from scatlab.lab.storage.store import Store


class Plan(NamedTuple):
    results: Results  # with no games yet
    tables: Sequence[Table]  # by cell
    origins: Origins

    @classmethod
    def of(cls, design: Design, command: str, folder: Path | None) -> "Plan":
        tables = [table for _, table in design.cells]
        results = Results(
            name=design.name,
            kind=design.kind,
            seed=design.seed,
            games=design.games,
            command=command,
            cells=tuple(Cell.of(table, swept, design.origins) for swept, table in design.cells),
            dimensions=design.dimensions,
            choices=design.choices,
            keep=design.keep,
            caveats=tuple(
                dict.fromkeys([*notes_so_far(), *(caveat for table in tables for caveat in table.caveats())])
            ),
            folder=folder,
        )
        return cls(results, tables, design.origins)

    def store(self, *, resume: bool, overwrite: bool) -> AbstractContextManager[Store | None]:
        """Opens the plan's folder, if it has one. `resume` lets it add to the games that are stored there."""
        if self.results.folder is None:
            return nullcontext()
        return Store(self.results.folder, self.results, self.origins).opened(resume=resume, overwrite=overwrite)
