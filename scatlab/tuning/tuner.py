"""`scatlab.tune`: finds good values for an agent's parameters, and then measures them on new deals."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import Any, Unpack

from scatlab.errors import at, keeping_notes, note, note_new, notes_so_far
from scatlab.folders import read_folder
from scatlab.game.rules import RulesLike
from scatlab.lab.options import Options, open_workers, overrides
from scatlab.lab.play import seating
from scatlab.lab.play.workers import Workers
from scatlab.lab.runner import name_seed
from scatlab.lab.spec.agent_specs import read_field
from scatlab.lab.spec.origins import Origins
from scatlab.lab.spec.table import Table, read_players
from scatlab.lab.spec.value_lists import listed
from scatlab.lab.storage.folder import TUNING_FILE, StudyFolder
from scatlab.pages.commands import command
from scatlab.registry import AgentLike
from scatlab.tuning.file import TuningStore, stored_tuning_seed
from scatlab.tuning.optimiser import FEWEST_USEFUL_GAMES, NothingAllowed, Optimiser
from scatlab.tuning.parameters import Candidate, RangeSpace, read_ranges
from scatlab.tuning.result import Tuning
from scatlab.tuning.rounds import Parameters, Rounds
from scatlab.tuning.subject import Subject
from scatlab.tuning.trials import Stage
from scatlab.values import read_seed

# Shares of the budget.
_SEARCH_SHARE = 0.8
_TEST_SHARE = 0.1
_SCANS_SHARE = 0.1
_VALUES_SCANNED = 9
# The default budget is about a minute of one core, within these limits.
_DEFAULT_SECONDS = 60
_FEWEST_BY_DEFAULT = 50_000
_MOST_BY_DEFAULT = 20_000_000


def _default_games(table: Table) -> int:
    games = min(max(_DEFAULT_SECONDS / table.cost, _FEWEST_BY_DEFAULT), _MOST_BY_DEFAULT)
    if (hours := games * table.cost / 3600) > 1:
        note(f"These agents are slow: {games:,} games will take about {hours:,.0f} hours of one core. See --games.")
    return int(float(f"{games:.1g}"))


class TuningRequest:
    """What a user asks to be tuned, checked."""

    def __init__(
        self, agent: AgentLike, ranges: object, field: object, players: object, rules: RulesLike, origins: Origins
    ) -> None:
        self.agent = agent
        self.field = field and listed(field)
        self.origins = origins
        self.ranges = read_ranges(ranges)
        self.subject = Subject(agent, origins)
        given = self.subject.agent({})
        others = [given] if field is None else read_field(field, origins)
        self.as_given = Table.against(given, others, read_players(players), rules)
        with at("the ranges"):
            self.subject.check(self.ranges)

    def table_for(self, parameters: Parameters) -> Table:
        return replace(self.as_given, agents=(self.subject.agent(parameters), *self.as_given.agents[1:]))


def _wanted(request: TuningRequest, options: Options) -> Tuning:
    """With no rounds yet."""
    replaced = overrides(options)
    table = request.as_given
    folder = read_folder(options.get("out"))
    games = replaced.get("games") or _default_games(table)
    note_new(table.caveats())
    wanted = Tuning(
        given=table.labels[0],
        field=tuple(table.labels[1:]),
        identities=tuple(agent.identity for agent in table.agents),
        texts=tuple(agent.text for agent in table.agents),
        rules=table.rules,
        ranges=request.ranges,
        seed=read_seed(replaced.get("seed")),
        games=games,
        command="",
        folder=folder,
    )
    if folder and not options.get("overwrite") and "seed" not in replaced:
        wanted = replace(wanted, seed=read_seed(stored_tuning_seed(folder, wanted)))
    texts = {key: str(span) for key, span in request.ranges.items()}
    settings = {"players": table.seats, "rules": table.rules, "games": games, "seed": wanted.seed}
    return replace(wanted, command=command("tune", request.agent, texts, field=request.field, **settings))


def _play(wanted: Tuning, subject: Subject, rounds: Rounds) -> Candidate:
    """The search, the test and the scans. Returns the tuned values."""
    search_games = _SEARCH_SHARE * wanted.games
    fewest = max(FEWEST_USEFUL_GAMES, seating.block_size(wanted.players))

    def judge(stage: Stage, candidates: Sequence[Candidate], share: float) -> list[float]:
        return [trial.win_rate for trial in rounds.play(stage, candidates, share * search_games).trials]

    optimiser = Optimiser(judge, int(search_games / fewest), wanted.seed)
    try:
        best = optimiser.search_everywhere(RangeSpace(wanted.ranges, subject.usable))
    except NothingAllowed:
        raise subject.refused_everything() from None
    rounds.play("test", [{}, best], _TEST_SHARE * wanted.games)

    games_a_scan = _SCANS_SHARE * wanted.games / len(best)
    values_scanned = min(_VALUES_SCANNED, max(3, int(games_a_scan / fewest)))
    for key in best:
        values = [value for value in wanted.ranges[key].spread(values_scanned) if value != best[key]]
        others = filter(None, (subject.usable({**best, key: value}) for value in values))
        rounds.play("scan", [best, *others], games_a_scan, scanned=key)
    return best


def _finish(
    stored: Tuning, request: TuningRequest, workers: Workers, store: TuningStore | None, options: Options
) -> Tuning:
    """Plays the rounds that `stored` lacks. Whatever goes wrong, those that finished are saved if they can be."""
    rounds = Rounds(stored, request.table_for, workers, store, options.get("progress"))
    try:
        workers.warm_up([request.as_given])
        best = _play(stored, request.subject, rounds)
    except BaseException as error:
        name_seed(error, stored.seed)
        if store:
            store.stop(rounds.so_far())
        raise
    request.subject.note_refusals()
    return rounds.finish(request.subject.agent(best).label)


def play_tuning(request: TuningRequest, options: Options) -> Tuning:
    tuning = _wanted(request, options)
    with (
        open_workers(options.get("threads"), options.get("client")) as workers,
        StudyFolder.claimed(tuning.folder, TUNING_FILE, request.origins, workers)
        if tuning.folder
        else nullcontext() as folder,
    ):
        store = TuningStore(folder) if folder else None
        if store:
            tuning = store.start(tuning, request.table_for, options.get("overwrite", False))
        if not tuning.complete:
            tuning = _finish(tuning, request, workers, store, options)
    note_new(tuning.all_caveats())
    return replace(tuning, caveats=notes_so_far())


@keeping_notes()
def tune(
    agent: AgentLike,
    ranges: Mapping[str, Any],
    *,
    field: AgentLike | Iterable[AgentLike] | None = None,
    players: int | str | None = None,
    rules: RulesLike = None,
    **options: Unpack[Options],
) -> Tuning:
    """Searches for the values of `agent`'s parameters that win most often against a field.

    `ranges` gives each parameter whole numbers (`"17..31"`), real numbers (`"0..1.0"`) or choices (`["a", "b"]`).
    The field is the agent as given unless you name one, and there are four players. `games` is the budget for all the
    work, the final test on new deals included; by default it is about a minute of one core, and at most 20 million.

    With `out`, the games are stored as they are played, and the same call later goes on from there. The other options
    are those of `experiment`: `seed`, `overwrite`, `threads`, `client` and `progress`.
    """
    return play_tuning(TuningRequest(agent, ranges, field, players, rules, Origins()), options)
