"""Which of two agents is stronger: each plays the same deals from the same seat, until the answer is known."""

from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import replace
from decimal import Decimal
from typing import Any, NamedTuple

from scatlab import values
from scatlab.errors import ScatlabError, at, keeping_notes, note, notes_so_far, shown
from scatlab.files import PathLike
from scatlab.folders import read_folder
from scatlab.game.rules import RulesLike
from scatlab.lab.comparison_result import Comparison
from scatlab.lab.options import Options, Progress, open_workers, read_games
from scatlab.lab.plans import Plan
from scatlab.lab.play import seating
from scatlab.lab.play.cells import Counts, Key
from scatlab.lab.play.chunks import Chunk
from scatlab.lab.play.splitting import split
from scatlab.lab.play.workers import Workers
from scatlab.lab.results import Results
from scatlab.lab.runner import add_to_message
from scatlab.lab.spec.agent_specs import read_field
from scatlab.lab.spec.origins import Origins
from scatlab.lab.spec.table import Table, read_players
from scatlab.lab.spec.value_lists import listed
from scatlab.lab.stats import sequential
from scatlab.lab.stats.sequential import Pairs, Stopping
from scatlab.lab.storage.store import open_store
from scatlab.pages.commands import command
from scatlab.registry import AgentLike, named_apart
from scatlab.values import read_seed

_SUSPECT_MARGIN = 0.1  # ten points: whoever writes this much more likely means a percentage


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


class PairsPlayed(NamedTuple):
    """A comparison so far."""

    pairs: Pairs
    a: Counts
    b: Counts


def play_pairs(workers: Workers, a: Chunk, b: Chunk, margin: float) -> Generator[PairsPlayed, None, None]:
    """Plays A's games and B's, and yields after each pair of chunks, until there is a verdict or the games run out."""
    seats = a.table.seats
    size = seating.block_size(seats)
    steps = [a.games[step.start * size : step.stop * size] for step in sequential.steps(len(a.games) // size, size)]
    looks = {step.stop for step in steps}
    slower = max(a, b, key=lambda whole: whole.table.cost)
    chunks = (
        replace(whole, games=part.games, with_winners=True)
        for step in steps
        for part in split(replace(slower, games=step))
        for whole in (a, b)
    )
    so_far = PairsPlayed(Pairs(), Counts.empty(seats), Counts.empty(seats))
    with closing(workers.play(chunks)) as results:
        for first, second in zip(results, results, strict=True):
            pairs = so_far.pairs.plus(first.winners == 0, second.winners == 0)
            so_far = PairsPlayed(pairs, so_far.a + first.counts, so_far.b + second.counts)
            yield so_far
            if pairs.games in looks and pairs.verdict(margin) != "undecided":
                return


def _play(plan: Plan, margin: float, workers: Workers, progress: Progress | None) -> Results:
    wanted = plan.results
    a, b = (Chunk.of(table, wanted.seed, wanted.games) for table in plan.tables)
    workers.warm_up(plan.tables)
    so_far = None
    interrupted = False
    try:
        with closing(play_pairs(workers, a, b, margin)) as steps:
            for so_far in steps:
                if progress:
                    progress(so_far.pairs.games, max(wanted.games, so_far.pairs.games))
    except KeyboardInterrupt:
        if so_far is None:
            raise
        interrupted = True
    assert so_far
    results = wanted.with_counts({Key(0, recheck=False): so_far.a, Key(1, recheck=False): so_far.b})
    stopping = Stopping(so_far.pairs, margin, wanted.games, interrupted)
    return replace(results, games=so_far.pairs.games, stopping=stopping, caveats=notes_so_far(*wanted.caveats))


def play_comparison(plan: Plan, margin: float, options: Options) -> Results:
    """Plays a plan of two cells for at most its games, and stores them if it has a folder."""
    with (
        open_workers(options.get("threads"), options.get("client")) as workers,
        open_store(plan, workers, resume=False, overwrite=options.get("overwrite", False)) as store,
    ):
        try:
            results = _play(plan, margin, workers, options.get("progress"))
            if store:
                store.finish(results)
        except BaseException as error:
            add_to_message(error, store.abandon({}) if store else "Nothing was stored.")
            raise
    return results


@keeping_notes()
def compare(
    a: AgentLike,
    b: AgentLike,
    *,
    field: AgentLike | Sequence[AgentLike] = "threshold:knock=25",
    players: int | str | None = None,
    rules: RulesLike = None,
    seed: int | str | None = None,
    margin: float | str = 0.005,
    games: int | float | str = 10_000_000,
    threads: int | str | None = None,
    client: Any = None,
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
    `client` is a Dask client or a scheduler's address, to play on in place of threads.
    """
    margin = read_margin(margin)
    settings = {"games": read_games(games), "seed": read_seed(seed)}
    origins = Origins()
    with at("A"):
        agent_a = origins.make_agent(a)
    with at("B"):
        agent_b = origins.make_agent(b)
    agent_a, agent_b, *others = named_apart([agent_a, agent_b, *read_field(field, origins)])
    cells = [
        ({"subject": f"{letter}: {agent.label}"}, Table.against(agent, others, read_players(players), rules))
        for letter, agent in (("A", agent_a), ("B", agent_b))
    ]
    _, table = cells[0]
    plan = Plan.of(
        cells,
        origins,
        name="Comparison",
        kind="comparison",
        dimensions=("subject",),
        choices=("subject",),
        command=command(
            "compare", a, b, field=listed(field), players=table.seats, rules=table.rules, margin=margin, **settings
        ),
        folder=read_folder(out),
        **settings,
    )
    options = Options(threads=threads, client=client, overwrite=overwrite, progress=progress)
    return Comparison.of(play_comparison(plan, margin, options))
