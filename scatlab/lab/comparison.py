"""Which of two agents is stronger: each plays the same deals from the same seat, until the answer is known."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, fields, replace
from decimal import Decimal
from typing import TYPE_CHECKING, Any, NamedTuple

from scatlab import values
from scatlab.errors import ScatlabError, at, note, shown
from scatlab.files import PathLike
from scatlab.folders import read_folder
from scatlab.game.rules import Rules
from scatlab.lab.commands import python_call, rule_arguments, shell_command
from scatlab.lab.frames import rows
from scatlab.lab.plans import Plan
from scatlab.lab.play import seating
from scatlab.lab.play.cells import Counts, Key
from scatlab.lab.play.chunks import Chunk
from scatlab.lab.play.threads import play_chunks, split
from scatlab.lab.results import Results, notebook_html
from scatlab.lab.runner import Progress, add_to_message
from scatlab.lab.spec.designs import Design, read_games
from scatlab.lab.spec.origins import Origins
from scatlab.lab.spec.swept import Value
from scatlab.lab.spec.table import Table, check_field, opponents, read_players
from scatlab.lab.spec.value_lists import listed
from scatlab.lab.stats import sequential
from scatlab.lab.stats.pairs import Pairs, Stopping
from scatlab.registry import AgentLike, named_apart
from scatlab.threads import thread_count
from scatlab.values import read_seed

if TYPE_CHECKING:
    from pandas import DataFrame

_SUSPECT_MARGIN = 0.1  # ten points: whoever writes this much more likely means a percentage


@dataclass(frozen=True, kw_only=True, repr=False)
class Comparison:
    """What `compare` returns. `games` counts pairs: each agent played that many."""

    a: str
    b: str
    field: str  # the agents of a mixed field are joined by " + "
    opponents: tuple[str, ...]  # the field as it was seated
    players: int
    rules: Rules
    seed: int
    margin: float
    games: int
    win_rate_a: float
    win_rate_b: float
    difference: float  # A's win rate minus B's
    ci95: tuple[float, float]  # of the difference; valid whenever play stopped
    verdict: str  # "A", "B", "equal" (within the margin) or "undecided"
    pairing_gain: float | None  # how many times as many games unpaired deals would need; None if no pair differed
    interrupted: bool  # by Ctrl-C
    caveats: tuple[str, ...]
    _finding: str

    @classmethod
    def of(cls, results: Results) -> "Comparison":
        assert results.stopping
        pairs, margin, _, interrupted = results.stopping
        first, second = results.cells
        return cls(
            a=first.labels[0],
            b=second.labels[0],
            field=" + ".join(dict.fromkeys(first.labels[1:])),
            opponents=first.labels[1:],
            players=first.seats,
            rules=first.rules,
            seed=results.seed,
            margin=margin,
            games=pairs.games,
            win_rate_a=pairs.win_rate_a,
            win_rate_b=pairs.win_rate_b,
            difference=pairs.difference,
            ci95=pairs.interval,
            verdict=pairs.verdict(margin),
            pairing_gain=pairs.pairing_gain,
            interrupted=interrupted,
            caveats=results.caveats,
            _finding=results.stopping.sentence(first.labels[0], second.labels[0]),
        )

    def as_dict(self) -> dict[str, Any]:
        """What `scatlab compare --json` prints."""
        public = {field.name: getattr(self, field.name) for field in fields(self) if not field.name.startswith("_")}
        lists = {name: list(value) for name, value in public.items() if isinstance(value, tuple)}
        return public | lists | {"rules": self.rules.changes()}

    @property
    def summary(self) -> "DataFrame":
        """One row, so that several comparisons can be joined by `pandas.concat`."""
        import pandas as pd

        names = ("a", "b", "field", "players", "games", "win_rate_a", "win_rate_b", "difference")
        row = {name: getattr(self, name) for name in names}
        return pd.DataFrame([{**row, "low": self.ci95[0], "high": self.ci95[1], "verdict": self.verdict}])

    def finding(self) -> str:
        """The verdict in one sentence."""
        return self._finding

    def __repr__(self) -> str:
        return self.finding()

    def _repr_html_(self) -> str:
        return notebook_html(self.finding(), self.summary)


def read_margin(margin: object) -> float:
    """A share of games, from `0.005` or `0.5%`."""
    text = str(margin).strip()
    is_percentage = text.endswith("%")
    try:
        number = values.number(text.removesuffix("%"), "margin", 0, 100 if is_percentage else 1)
    except ScatlabError:
        raise ScatlabError(
            f"margin must be a number from 0 to 1, like 0.005, or a percentage, like 0.5%, not {shown(margin)}"
        ) from None
    if is_percentage:
        return float(Decimal(str(number)) / 100)
    if number >= _SUSPECT_MARGIN:
        note(
            f"A margin of {text} is a share of the games, so win rates up to {100 * number:g} percentage points apart "
            f"count as equal. For a margin of {text} points, write {text}%."
        )
    return number


class Standing(NamedTuple):
    """A comparison so far."""

    pairs: Pairs
    a: Counts
    b: Counts


def play_pairs(
    tables: Sequence[Table], seeds: tuple[int, int], *, margin: float, games: int, threads: int
) -> Generator[Standing, None, None]:
    """Plays A's table and B's, and yields after each pair of chunks, until there is a verdict or the games run out."""
    seats = tables[0].seats
    steps = list(sequential.steps(seating.blocks_for(games, seats), seating.block_size(seats)))
    looks = {step.stop for step in steps}
    slower = max(tables, key=lambda table: table.cost)

    def chunks() -> Iterator[Chunk]:
        for step in steps:
            for chunk in split(slower, seeds[0], step):
                for table, seed in zip(tables, seeds, strict=True):
                    yield replace(chunk, table=table, seed=seed)

    standing = Standing(Pairs(), Counts.empty(seats), Counts.empty(seats))
    with closing(play_chunks(chunks(), threads)) as results:
        for chunk, a in results:
            _, b = next(results)
            standing = Standing(
                standing.pairs.plus(a.winners == 0, b.winners == 0),
                standing.a + Counts.of(a.tally, a.winners, chunk.games.start),
                standing.b + Counts.of(b.tally, b.winners, chunk.games.start),
            )
            yield standing
            if chunk.blocks.stop in looks and standing.pairs.verdict(margin) != "undecided":
                return


def _play(plan: Plan, margin: float, threads: int, progress: Progress | None) -> Results:
    wanted = plan.results
    standing = None
    standings = play_pairs(plan.tables, (wanted.seed, wanted.seed), margin=margin, games=wanted.games, threads=threads)
    try:
        with closing(standings):
            for standing in standings:
                if progress:
                    progress(standing.pairs.games, max(wanted.games, standing.pairs.games))
    except KeyboardInterrupt:
        if standing is None:
            raise
        interrupted = True
    else:
        interrupted = False
    assert standing
    results = wanted.with_counts({Key(0, recheck=False): standing.a, Key(1, recheck=False): standing.b})
    stopping = Stopping(standing.pairs, margin, wanted.games, interrupted)
    return replace(results, games=standing.pairs.games, stopping=stopping)


def play_comparison(plan: Plan, margin: float, threads: int, overwrite: bool, progress: Progress | None) -> Results:
    """Plays a plan of two cells for at most its games, and stores them if it has a folder."""
    with plan.store(resume=False, overwrite=overwrite) as store:
        try:
            results = _play(plan, margin, threads, progress)
            if store:
                store.finish(results, rows.tidy_tables(results))
        except BaseException as error:
            add_to_message(error, store.abandon({}) if store else "Nothing was stored.")
            raise
    return results


def _command(given: Sequence[AgentLike], table: Table, margin: float, games: int, seed: int) -> str:
    a, b, *field = given
    if all(isinstance(agent, str) for agent in given):
        words = [a, b]
        for opponent in field:
            words += ["--field", opponent]
        words += ["--players", table.seats, *rule_arguments(table.rules), "--margin", margin]
        return shell_command("compare", words, games, seed)
    rules = table.rules.changes() or None
    return python_call(
        "compare", a, b, field=field, players=table.seats, rules=rules, margin=margin, games=games, seed=seed
    )


def _design(given: Sequence[AgentLike], players: int | None, rules: object, games: int, seed: int) -> Design:
    """`given` is A, then B, then the field."""
    origins = Origins()
    agents = []
    for position, agent in enumerate(given):
        with at(("A", "B")[position] if position < 2 else "the field"):
            agents.append(origins.make_agent(agent))
    a, b, *field = named_apart(agents)
    with at("the field"):
        if not field:
            raise ScatlabError("give at least one agent")
        check_field(len(field), players)
    cells: list[tuple[dict[str, Value], Table]] = [
        ({"subject": f"{letter}: {agent.label}"}, Table.of([agent, *opponents(field, players)], rules))
        for letter, agent in (("A", a), ("B", b))
    ]
    return Design(
        name="Comparison",
        kind="comparison",
        seed=seed,
        games=games,
        cells=cells,
        origins=origins,
        dimensions=("subject",),
        choices=("subject",),
    )


def compare(
    a: AgentLike,
    b: AgentLike,
    *,
    field: AgentLike | Sequence[AgentLike] = "threshold:knock=25",
    players: int | str | None = None,
    rules: object = None,
    seed: int | str | None = None,
    margin: float | str = 0.005,
    games: int | float | str = 10_000_000,
    threads: int | str | None = None,
    out: PathLike | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> Comparison:
    """Plays `a`, and on the same deals `b`, in one seat against `field`.

    The field is an agent or a list, repeated to fill a table of `players`. By default one agent fills a table of four,
    and several take one seat each. `margin` is a share of the games, such as 0.005, or a text such as "0.5%".

    It stops once one is known to be stronger, or the difference is known to lie within `margin`, or after `games`
    games each (rounded up to balance the seats). Ctrl-C returns what is known so far. Without a `seed` it picks one.
    `out` is a folder to store the games in, and `progress` is called with the games played and the most that may be.
    """
    players = read_players(players)
    margin = read_margin(margin)
    threads = thread_count(threads)
    given = [a, b, *listed(field)]
    design = _design(given, players, rules, read_games(games), read_seed(seed))
    _, table = design.cells[0]
    plan = Plan.of(design, _command(given, table, margin, design.games, design.seed), read_folder(out))
    return Comparison.of(play_comparison(plan, margin, threads, overwrite, progress))
