"""A plan: the tables to play, and the results that their games will fill."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from scatlab.errors import notes_so_far
from scatlab.lab.play.cells import Cell
from scatlab.lab.results import Results
from scatlab.lab.spec.origins import Origins
from scatlab.lab.spec.table import Table
from scatlab.lab.spec.value_lists import Value


class Plan(NamedTuple):
    results: Results  # with no games yet
    tables: Sequence[Table]  # by cell
    origins: Origins

    @classmethod
    def of(cls, cells: Iterable[tuple[Mapping[str, Value], Table]], origins: Origins, **described: Any) -> "Plan":
        """Takes each cell's swept values and table, and the other fields of `Results`."""
        swept, tables = zip(*cells, strict=True)
        origins.agents.update(agent for table in tables for agent in table.agents)
        caveats = [*notes_so_far(), *(caveat for table in tables for caveat in table.caveats())]
        results = Results(cells=tuple(map(Cell.of, tables, swept)), caveats=tuple(dict.fromkeys(caveats)), **described)
        return cls(results, tables, origins)

    def changed(self, **described: Any) -> "Plan":
        return self._replace(results=replace(self.results, **described))
