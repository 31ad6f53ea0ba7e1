"""The results of a run or an experiment, as tidy DataFrames. A run is an experiment of one cell."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import sha256
from os.path import commonprefix
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from scatlab.errors import ScatlabError
from scatlab.files import PathLike, expanded
from scatlab.game.columns import PLAYER_COLUMNS, TURN_COLUMNS
from scatlab.lab import frames
from scatlab.lab.comparison_result import Comparison
from scatlab.lab.play.cells import Cell, Counts, Key
from scatlab.lab.report import findings, tables
from scatlab.lab.report.selection import cells_at
from scatlab.lab.spec.value_lists import Value, describe
from scatlab.lab.stats import differences
from scatlab.lab.stats.differences import Contest, Edge, find_edge
from scatlab.lab.stats.measures import WIN_RATE, Measure, measure_of
from scatlab.lab.stats.sequential import Stopping
from scatlab.pages.content import Block, Page
from scatlab.pages.result import ReportedResult, Row, frame_of
from scatlab.stats import Estimate
from scatlab.version import __version__

if TYPE_CHECKING:
    from pandas import DataFrame

    from scatlab.lab.row_tables import ScratchFolder

_HAND_KEY = ("cell", "game", "number")
_CSV_FRAMES = ("summary", "tables", "places", "lives_lost", "knocks", "endings", "seat_effect")
CellName = int | Mapping[str, Value]  # its number, or swept values such as {"knock": 25}
Columns = str | Iterable[str] | None  # None is all of them


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Results(ReportedResult):
    """What `run`, `experiment`, `sweep`, `rerun` and `load` return.

    The kinds: a `table` is one cell. A `round robin` has a cell for each pair (or larger set) of agents, and for
    each swept value, if rules or players are swept. A `gauntlet` has a cell for each subject against the same field,
    with the one dimension `subject`. A `sweep` has a cell for each combination of its dimensions. A `comparison`,
    which `compare` stores, has a cell for A and one for B.

    Most frames start with the *cell columns*: `cell` (its number), one column for each of `dimensions`, and `players`
    (the size of the table). Frames about agents go on with the *agent columns*: `position` (from 0, in the order
    given; seats change from game to game), `agent` (its label) and `role`. The role is `subject` (position 0) or
    `field` in a gauntlet or sweep, and otherwise `player`. `low` and `high` bound a 95% interval, and `par` is
    1 / players. A cell with no games yet has NaN for its rates, and a count that older stored games lack is NaN too.
    """

    name: str
    kind: str  # "table", "round robin", "gauntlet", "sweep" or "comparison"
    seed: int
    games: int  # asked for in each cell, which rounds it up to balance the seats
    command: str  # that makes these results
    cells: tuple[Cell, ...]
    # What was swept, slowest first: `subject`, a parameter of the subject (`knock`), `start_lives`, `field`,
    # a parameter of another agent (`field.knock`, `agent2.knock`), `players`, or a house rule (`bus`).
    dimensions: tuple[str, ...] = ()
    choices: tuple[str, ...] = ()  # the dimensions that the subject chooses; the others are conditions
    rechecks: Mapping[int, Counts] = field(default_factory=dict)  # best cells on new seeds, by cell number
    keep: tuple[str, ...] = ()  # the tables of rows that are kept, such as "turns"
    stopping: Stopping | None = None  # of a comparison
    version: str = __version__  # of the package that played
    seconds: float = 0.0  # of playing and tallying in this call; 0 when loaded
    folder: Path | None = None
    scratch: "ScratchFolder | None" = None  # for the rows, if there is no folder
    column: str | None = None  # that the finding, the report and the plots are about, if one was chosen

    @cached_property
    def contests(self) -> list[Contest]:
        """The sets of cells that compete in a sweep or gauntlet, each with its best."""
        return differences.contests(self.cells, self.choices) if self.kind in ("sweep", "gauntlet") else []

    @property
    def complete(self) -> bool:
        """False if it was stopped before every game was played."""
        if any(cell.counts.games < cell.rounded(self.games) for cell in self.cells):
            return False
        return all(
            number in self.rechecks and self.rechecks[number].games == self.cells[number].counts.games
            for number in self.cells_to_recheck()
        )

    def cells_to_recheck(self) -> list[int]:
        """The best of several looks better than it is, so it is measured again."""
        return [contest.best for contest in self.contests if len(contest.cells) > 1]

    @property
    def recheck_count(self) -> int:
        """How many cells will be measured again, known before any is played."""
        rivals = differences.rivals(self.cells, self.choices) if self.kind in ("sweep", "gauntlet") else {}
        return sum(len(numbers) > 1 for numbers in rivals.values())

    @property
    def games_played(self) -> int:
        """In all cells, without the rechecks."""
        return sum(cell.counts.games for cell in self.cells)

    @property
    def hands_played(self) -> int:
        """In all cells, without the rechecks."""
        return sum(cell.counts.totals.hands for cell in self.cells)

    def _edges(self) -> dict[Edge, list[Contest]]:
        """Each best value that is the least or the greatest tried, with the contests in which it is best."""
        found: dict[Edge, list[Contest]] = {}
        for name in self.choices:
            tried: list[Any] = [cell.swept[name] for cell in self.cells]
            if not all(type(value) in (int, float) for value in tried):
                continue
            low = min(tried)
            high = max(tried)
            for contest in self.contests:
                if edge := find_edge(name, tried[contest.best], low, high):
                    found.setdefault(edge, []).append(contest)
        return found if self.complete else {}

    @property
    def at_edge(self) -> list[str]:
        """The swept parameters whose best value is at an end of the range tried."""
        return list(dict.fromkeys(edge.name for edge in self._edges()))

    def edge_warnings(self) -> list[str]:
        warnings = []
        for edge, contests in self._edges().items():
            warning = edge.warning()
            if len(contests) < len(self.contests):
                others = f", and in {len(contests) - 1:,} more of the conditions" if len(contests) > 1 else ""
                warning += f" This is so with {describe(contests[0].conditions)}{others}."
            warnings.append(warning)
        return warnings

    @cached_property
    def signature(self) -> str:
        """A hash of all that decides the games. Every stored Parquet file carries it, so its recipe must not change."""
        decisive = [self.seed, self.kind, self.keep, [cell.as_dict() for cell in self.cells]]
        return sha256(json.dumps(decisive, sort_keys=True).encode()).hexdigest()[:32]

    def counts(self) -> dict[Key, Counts]:
        found = {Key(number, recheck=False): cell.counts for number, cell in enumerate(self.cells)}
        return found | {Key(number, recheck=True): counts for number, counts in self.rechecks.items()}

    def with_counts(self, counts: Mapping[Key, Counts]) -> Self:
        cells = tuple(
            replace(cell, counts=counts.get(Key(number, recheck=False), cell.counts))
            for number, cell in enumerate(self.cells)
        )
        rechecks = {key.cell: found for key, found in counts.items() if key.recheck}
        return replace(self, cells=cells, rechecks=rechecks)

    @cached_property
    def summary(self) -> "DataFrame":
        """A row for each cell and agent, in that order: the cell and agent columns, `games`, `wins`, `win_rate`, `low`,
        `high`, `par`, `mean_place`; lives lost as `lost_lowest`, `lost_knocking`, `lost_to_31`, `lost_no_knock`;
        `thirty_ones`; `knocks`, split into `knocks_safe`, `knocks_tied`, `knocks_lowest`, `knocks_thirty_one`."""
        return frame_of(frames.summary(self))

    @cached_property
    def tables(self) -> "DataFrame":
        """A row for each cell: the cell columns, `name`, `rules`, `games`, `hands`, `hands_per_game`, `turns_per_hand`,
        `thirty_one_rate`, `knock_rate`, `double_loss_rate`, `turn_limit_rate`, `reshuffles_per_hand`."""
        return frame_of(frames.tables(self))

    @cached_property
    def places(self) -> "DataFrame":
        """The cell and agent columns, `place` (1 wins), `games`, `share`. Players who go out in the same hand share
        the better place."""
        return frame_of(frames.places(self))

    @cached_property
    def lives_lost(self) -> "DataFrame":
        """The cell and agent columns, `cause`, `lost`, `per_game`. The causes: `lowest` after another's knock, its
        own `knocking`, another's `thirty_one`, and lowest when hands are shown with `no_knock`."""
        return frame_of(frames.lives_lost(self))

    @cached_property
    def knocks(self) -> "DataFrame":
        """Counts of knocks, where not zero: `cell`, `position`, `agent`, `players` (still in), `turn` (the knocker's
        own, from 1; 12 stands for later ones too), `score` (30.5 counts as 30), `outcome`, `knocks`. The outcomes:
        `safe`, `tied` for lowest, `lowest` alone, and beaten by a `thirty_one`."""
        import pandas as pd

        return pd.DataFrame(frames.knocks(self))

    @cached_property
    def endings(self) -> "DataFrame":
        """The cell columns, `ending` (`knock`, `thirty_one`, `turn_limit`, `empty_stock`), `hands`, `share`."""
        return frame_of(frames.endings(self))

    @cached_property
    def seat_effect(self) -> "DataFrame":
        """The cell columns, `seat` (1 moves first in the first hand, and the last deals it), `games`, `wins`,
        `win_rate`, `low`, `high`, `par`."""
        return frame_of(frames.seat_effect(self))

    @cached_property
    def best(self) -> "DataFrame":
        """The subject's best cell of a sweep or gauntlet, with a row for each combination of conditions (the dimensions
        that are not `choices`). With no choices there is one row: the cell furthest above par. Other kinds have none.

        The cell columns, `name`, `agent`, `games`, `win_rate`, `low`, `high`, `par`; `tied` (a list of the other cells
        that cannot be told from it); and the figure on new seeds as `recheck_seed`, `recheck_games` (0 if not
        measured), `recheck_win_rate`, `recheck_low`, `recheck_high`."""
        return frame_of(frames.best(self))

    @cached_property
    def ranking(self) -> "DataFrame":
        """The subject in each played cell of a sweep or gauntlet: the cell columns, `name`, `agent`, `games`,
        `win_rate`, `low`, `high`, `par`, `standing` (`best`, `tied`, `worse`), `best_cell`, and its win rate less that
        cell's as `gap`, `gap_low`, `gap_high`. That interval is for one comparison; the standing allows for all."""
        return frame_of(frames.ranking(self))

    def hand_rows(self, cell: CellName | None = None, *, columns: Columns = None) -> "DataFrame":
        """Reads a row for each hand, of one cell or all, if the experiment kept them: `cell`, `game`, `number`,
        `players` (still in), `dealer` and `knocker` (positions), `turns`, `ending`, `low_score`, `high_score` and
        `lost` (penalties in all)."""
        return self._kept_rows("hands", cell, columns)

    def knock_rows(self, cell: CellName | None = None, *, columns: Columns = None) -> "DataFrame":
        """Reads a row for each knock, of one cell or all, if the experiment kept them: `cell`, `game`, `number`,
        `position`, `agent`, `players` (still in), `turn` (the knocker's own), `score`, `outcome`, `lost`."""
        return self._kept_rows("knocks", cell, columns)

    def turn_rows(self, cell: CellName | None = None, *, columns: Columns = None) -> "DataFrame":
        """Reads a row for each turn, of one cell or all, if the experiment kept them: `cell`, `game`, `number`, `turn`,
        `own_turn`, `seat`, `agent`, `players`, `lives`, `held_1` to `held_3`, `top`, `score_before`, `action`, `card`,
        `throw`, `score`, `after_knock`, `lost` and `won`. `columns` reads only some, and may also name `position`."""
        return self._kept_rows("turns", cell, (*_HAND_KEY, *TURN_COLUMNS) if columns is None else columns)

    def player_rows(self, cell: CellName | None = None, *, columns: Columns = None) -> "DataFrame":
        """Reads a row for each player in each hand, as `turn_rows` does: `cell`, `game`, `number`, `seat`, `agent`,
        `players`, `lives`, `dealt_score`, `score`, `knocked`, `lost` and `won`."""
        return self._kept_rows("players", cell, (*_HAND_KEY, *PLAYER_COLUMNS) if columns is None else columns)

    def _kept_rows(self, name: str, cell: CellName | None, columns: Columns) -> "DataFrame":
        from scatlab.lab.row_tables import read_rows

        number = None if cell is None else self.cells.index(self._played(cell))
        wanted = [columns] if isinstance(columns, str) else columns
        return read_rows(self, name, number, None if wanted is None else list(dict.fromkeys(wanted)))

    def difference(self, first: CellName, second: CellName) -> Estimate:
        """The first agent's win rate in one cell minus that in another, with a 95% interval that is paired by deal.
        Name a cell by its number or by swept values, such as `{"knock": 25}`."""
        one = self._played(first)
        other = self._played(second)
        if self.stopping is None or one is other:
            return differences.paired(one.counts, other.counts)
        # A comparison stopped when it liked what it saw, so only its own interval is valid.
        pairs = self.stopping.pairs
        lead = Estimate(pairs.difference, *pairs.interval)
        return lead if one is self.cells[0] else -lead

    def _played(self, wanted: CellName) -> Cell:
        found = cells_at(self, wanted)
        if len(found) != 1:
            asked = describe(wanted) if isinstance(wanted, Mapping) else wanted
            raise ScatlabError(f"{len(found)} cells have {asked}; name exactly one")
        if not found[0].counts.games:
            raise ScatlabError(f"the cell {found[0].name} has no games yet")
        return found[0]

    def head_to_head(self) -> "DataFrame":
        """For a round robin, after its conditions and `players`, a row for each pair both ways round: `agent`,
        `opponent`, `games` (that one of the two won), and the agent's share of those as `win_rate`, `low`, `high`."""
        return frame_of(frames.by_league(self, frames.head_to_head))

    def ratings(self) -> "DataFrame":
        """For a round robin, the best first: `agent`, `games`, `win_rate`, `rating` (Elo, where 0 is the mean
        strength), `low`, `high`, and `standing`: `best`, `tied` (cannot be told from the best) or `worse`."""
        return frame_of(frames.by_league(self, frames.ratings))

    def population(self) -> "DataFrame":
        """For a round robin, replicator dynamics from an even mix: `generation` (0 to 1,000), `agent`, `share`."""
        return frame_of(frames.by_league(self, frames.population))

    @cached_property
    def among_equals(self) -> bool:
        """Whether in each cell every seat plays alike, so that win rates differ from par only by chance."""
        return all(len(set(zip(cell.identities, cell.start_lives, strict=True))) == 1 for cell in self.cells)

    def measure(self, column: str | None = None) -> Measure:
        """The figure in this column, or else the one that these results are about."""
        if self.kind not in ("sweep", "gauntlet"):
            if column is not None and measure_of(column) is not WIN_RATE:
                raise ScatlabError(f"only a sweep or a gauntlet can be about {column}, and this is a {self.kind}")
            return WIN_RATE
        return measure_of(column or self.column or ("hands_per_game" if self.among_equals else "win_rate"))

    def about(self, column: str) -> Self:
        """The same sweep, with a finding, a report and plots about another column of `summary` or `tables`."""
        return replace(self, column=self.measure(column).column)

    def estimates(self, column: str | None = None) -> "DataFrame":
        """A column of `summary` or `tables` in each played cell of a sweep: the cell columns, `name`, that column, and
        its `low` and `high`. An agent's figure is the subject's, and a count is given as a number in a game."""
        return frame_of(frames.estimates(self, self.measure(column)))

    @property
    def title(self) -> str:
        """Its name. A sweep's also names the agent, without the parameters that were swept."""
        labels = [f"{cell.labels[0]}," for cell in self.cells]
        shared = re.fullmatch(r"(.+)[:,][^:,]*", commonprefix(labels))  # noqa: RUF071
        if self.kind != "sweep" or not shared:
            return self.name
        return (
            f"Sweep of {shared[1]}" if self.name in ("Sweep", "Experiment") else f"{self.name}: a sweep of {shared[1]}"
        )

    def finding(self) -> str:
        """The finding in one sentence."""
        return self.comparison.finding() if self.comparison else findings.finding(self)

    def to_csv(self, folder: PathLike, *, overwrite: bool = False) -> list[Path]:
        """Writes each frame as a CSV file, and returns their paths."""
        from scatlab.lab.csv_export import write_csv_files
        from scatlab.lab.row_tables import row_batches

        names = [*_CSV_FRAMES, "best", "ranking"] if self.contests else _CSV_FRAMES
        whole = {name: [getattr(self, name)] for name in names}
        in_parts = {f"{name[:-1]}_rows": row_batches(self, name) for name in self.keep}
        return write_csv_files({**whole, **in_parts}, expanded(folder), overwrite)

    @property
    def comparison(self) -> Comparison | None:
        """If these are the games of a comparison, what `compare` returned."""
        return Comparison.of(self) if self.stopping else None

    def _doubts(self) -> list[str]:
        if self.comparison:
            return self.comparison.all_caveats()
        if self.complete:
            return self.edge_warnings()
        wanted = sum(cell.rounded(self.games) for cell in self.cells)
        if self.games_played < wanted:
            return [f"Play stopped after {self.games_played:,} of {wanted:,} games."]
        return ["Play stopped before the best cells were measured on new deals, so their win rates may be too high."]

    def _details(self) -> Iterable[Block]:
        return self.comparison.blocks()[1:] if self.comparison else tables.details(self)

    def _json(self) -> Row:
        return frames.json_form(self)

    def _page(self) -> Page:
        from scatlab.lab.report.page import page

        return page(self)
