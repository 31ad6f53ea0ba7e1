"""`scatlab.tune`: finds good values for an agent's parameters, and then measures them on new deals."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from typing import Any, Unpack

from scatlab.errors import ScatlabError, at, keeping_notes, note, notes_so_far, shown
from scatlab.folders import read_folder
from scatlab.lab.options import Options, open_workers, overrides
from scatlab.lab.play import seating
from scatlab.lab.play.workers import Workers
from scatlab.lab.spec.agent_specs import AgentSpec, read_agent_specs
from scatlab.lab.spec.origins import Origins
from scatlab.lab.spec.table import Table, check_field, opponents, read_players
from scatlab.lab.spec.value_lists import listed
from scatlab.pages.commands import command
from scatlab.registry import AgentLike
from scatlab.tuning.file import TuningStore, stored_tuning_seed
from scatlab.tuning.optimiser import FEWEST_USEFUL_GAMES, Optimiser
from scatlab.tuning.parameters import Range, read_ranges
from scatlab.tuning.result import Tuning
from scatlab.tuning.rounds import Parameters, Rounds
from scatlab.tuning.spaces import Candidate, RangeSpace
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


def _check_ranges(subject: AgentSpec, ranges: Mapping[str, Range]) -> None:
    """Finds out before any game if the agent lacks a parameter, or would refuse some of its range."""
    lowest = {key: span.listed[0] for key, span in ranges.items()}
    for key, span in ranges.items():
        for value in span.spread(_VALUES_SCANNED):
            with at("the ranges"):
                subject.agent({**lowest, key: value})


def _play(wanted: Tuning, rounds: Rounds) -> Candidate:
    """The search, the test and the scans. Returns the tuned values."""
    search_games = _SEARCH_SHARE * wanted.games
    fewest = max(FEWEST_USEFUL_GAMES, seating.block_size(wanted.players))

    def judge(stage: Stage, candidates: Sequence[Candidate], share: float) -> list[float]:
        return [trial.win_rate for trial in rounds.play(stage, candidates, share * search_games).trials]

    optimiser = Optimiser(judge, int(search_games / fewest), wanted.seed)
    best = optimiser.search_everywhere(RangeSpace(wanted.ranges))
    rounds.play("test", [{}, best], _TEST_SHARE * wanted.games)

    games_a_scan = _SCANS_SHARE * wanted.games / len(wanted.ranges)
    values_scanned = min(_VALUES_SCANNED, max(3, int(games_a_scan / fewest)))
    for key, span in wanted.ranges.items():
        others = [{**best, key: value} for value in span.spread(values_scanned) if value != best[key]]
        rounds.play("scan", [best, *others], games_a_scan, scanned=key)
    return best


def _finish(
    stored: Tuning,
    subject: AgentSpec,
    as_given: Table,
    workers: Workers,
    store: TuningStore | None,
    options: Options,
) -> Tuning:
    """Plays the rounds that `stored` lacks. Whatever goes wrong, those that finished are saved if they can be."""

    def table_for(parameters: Parameters) -> Table:
        return replace(as_given, agents=(subject.agent(parameters), *as_given.agents[1:]))

    workers.warm_up([as_given])
    rounds = Rounds(stored, table_for, workers, store, options.get("progress"))
    try:
        best = _play(stored, rounds)
    except BaseException:
        with suppress(ScatlabError):  # the first fault is the one to tell of
            rounds.save()
        raise
    return rounds.finish(subject.agent(best).label)


def _tune(
    agent: AgentLike,
    ranges: object,
    field: object,
    players: object,
    rules: object,
    origins: Origins,
    options: Options,
) -> Tuning:
    replaced = overrides(options)
    spans = read_ranges(ranges)
    seats = read_players(players)
    subject = AgentSpec(agent, "agent", origins)
    subject.agent({})  # so that a mistake in it is not blamed on the field, which is the same agent by default
    field_specs = [subject] if field is None else read_agent_specs(field, "field", origins)
    with at("field"):
        check_field(len(field_specs), seats)
        others = [spec.agent({}) for spec in opponents(field_specs, seats)]
    as_given = Table.of([subject.agent({}), *others], rules)
    _check_ranges(subject, spans)

    folder = read_folder(options.get("out"))
    overwrite = options.get("overwrite", False)
    games = replaced.get("games") or _default_games(as_given)
    wanted = Tuning(
        given=as_given.labels[0],
        field=tuple(as_given.labels[1:]),
        identities=tuple(each.identity for each in as_given.agents),
        origins=tuple(map(origins.of, as_given.agents)),
        rules=as_given.rules,
        ranges=spans,
        seed=read_seed(replaced.get("seed")),
        games=games,
        command="",
        caveats=(*notes_so_far(), *as_given.caveats()),
        folder=folder,
    )
    if folder and not overwrite and "seed" not in replaced:
        wanted = replace(wanted, seed=read_seed(stored_tuning_seed(folder, wanted)))
    texts = {key: str(span) for key, span in spans.items()}
    settings = {"players": as_given.seats, "rules": as_given.rules, "games": games, "seed": wanted.seed}
    wanted = replace(wanted, command=command("tune", agent, texts, field=field and listed(field), **settings))
    for caveat in wanted.caveats:
        note(caveat)

    store = TuningStore(folder, origins) if folder else None
    with (
        open_workers(options.get("threads"), options.get("client")) as workers,
        store.locked(wanted, overwrite) if store else nullcontext(wanted) as stored,
    ):
        tuning = stored if stored.complete else _finish(stored, subject, as_given, workers, store, options)
    for caveat in tuning.all_caveats():
        if caveat not in wanted.caveats:
            note(caveat)
    return tuning


@keeping_notes()
def tune(
    agent: AgentLike,
    ranges: Mapping[str, Any],
    *,
    field: AgentLike | Iterable[AgentLike] | None = None,
    players: int | str | None = None,
    rules: object = None,
    **options: Unpack[Options],
) -> Tuning:
    """Searches for the values of `agent`'s parameters that win most often against a field.

    `ranges` gives each parameter whole numbers (`"17..31"`), real numbers (`"0..1.0"`) or choices (`["a", "b"]`).
    The field is the agent as given unless you name one, and there are four players. `games` is the budget for all the
    work, the final test on new deals included; by default it is about a minute of one core, and at most 20 million.

    With `out`, the games are stored as they are played, and the same call later goes on from there. The other options
    are those of `experiment`: `seed`, `overwrite`, `threads`, `client` and `progress`.
    """
    return _tune(agent, ranges, field, players, rules, Origins(), options)


def tune_again(stored: Tuning, origins: Origins, options: Options) -> Tuning:
    """Plays a stored tuning again. `origins` finds the copies of the agents' files that its folder holds."""
    with at(f"cannot play {stored.folder} again"):
        for label, identity, origin in zip(
            (stored.given, *stored.field), stored.identities, stored.origins, strict=True
        ):
            if origin.text is None:
                raise ScatlabError(f"it has no file of the agent {shown(label)}. Repeat this instead: {stored.command}")
            if origins.make_agent(origin.text).identity != identity:
                raise ScatlabError(f"the code or model of agent {shown(label)} is not the one that played")
    for name in ("games", "seed"):
        if options.get(name) is None:
            options[name] = getattr(stored, name)
    given, *field = (origin.text for origin in stored.origins)
    return _tune(given, stored.ranges, field, stored.players, stored.rules, origins, options)
