"""`scatlab.assess`: measures a model on fresh deals, for its calibration report."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from scatlab import values
from scatlab.agents.base import Agent
from scatlab.agents.builtin.card import card_agent
from scatlab.agents.builtin.parts import PRESETS
from scatlab.calibration.assess import behaviour, page
from scatlab.calibration.assess.ablation import input_worths
from scatlab.calibration.assess.mistakes import plain_mistakes
from scatlab.calibration.assess.reliability import Reliability
from scatlab.calibration.matches import BASELINE, Matches
from scatlab.calibration.request import read_opponents
from scatlab.errors import keeping_notes
from scatlab.files import PathLike
from scatlab.game.rules import MIN_SEATS
from scatlab.hint.agents.hint import HintAgent
from scatlab.hint.net.model import LEVELS, LEVELS_FIELD, Model, ModelLike, load_model
from scatlab.pages.commands import command
from scatlab.pages.content import Block, Page
from scatlab.pages.result import ReportedResult, Row, json_rows
from scatlab.registry import AgentLike, make_agent
from scatlab.stats import wilson
from scatlab.threads import thread_count
from scatlab.values import read_seed

DEFAULT_EFFORT = 1.0
SIZES = (2, 3, 4, 6, 9)
_MATCH_COLUMNS = ["agent", "field", "players", "par", "games", "wins"]
Pairing = tuple[Agent, Agent, int]  # an agent, its field, and the number of players


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Assessment(ReportedResult):
    """What `assess` measured, as tidy tables in which `low` and `high` bound a 95% interval."""

    name: str
    command: str
    seed: int
    curve: pd.DataFrame
    headline: pd.DataFrame
    fields: pd.DataFrame
    levels: pd.DataFrame
    chances: pd.DataFrame
    gaps: pd.DataFrame
    knock_safety: pd.DataFrame
    risks: pd.DataFrame
    high_knocks: pd.DataFrame
    knock_agreement: pd.DataFrame
    mistakes: pd.DataFrame
    knocks: pd.DataFrame
    departures: pd.DataFrame
    inputs: pd.DataFrame
    comparison: str | None = None  # a calibration's account of how its new network did against the earlier one
    _model: Model
    _rivals: dict[str, Model]

    def tables(self) -> dict[str, pd.DataFrame]:
        return {name: value for name, value in vars(self).items() if isinstance(value, pd.DataFrame)}

    def finding(self) -> str:
        return page.finding(self)

    def _details(self) -> list[Block]:
        return [page.main_matches(self), page.worst_misses(self)]

    def _page(self) -> Page:
        return page.page(self, self._model, self._rivals)

    def _json(self) -> Row:
        tables = {name: json_rows(rows) for name, rows in self.tables().items()}
        return {"command": self.command, "seed": self.seed, **tables}


def _with_rates(counts: pd.DataFrame) -> pd.DataFrame:
    low, high = wilson(counts["wins"], counts["games"])
    return counts.assign(win_rate=counts["wins"] / counts["games"], low=low, high=high)


def _curve(model: Model) -> pd.DataFrame:
    rows = []
    before = 0
    for run in model.history:
        rows += [(before + positions, wins, games, run["curve_against"]) for positions, wins, games in run["curve"]]
        before += run["positions"]
    return _with_rates(pd.DataFrame(rows, columns=["positions", "wins", "games", "against"]))


def _play(matches: Matches, pairings: Sequence[Pairing], seconds: float) -> pd.DataFrame:
    rows = []
    for agent, field, players in pairings:
        agents = [agent, *[field] * (players - 1)]
        wins = matches.wins(agents, matches.games_in(seconds / len(pairings), agents))
        rows.append((agent.label, field.label, players, 1 / players, len(wins), int(wins.sum())))
    return _with_rates(pd.DataFrame(rows, columns=_MATCH_COLUMNS))


def _headline_pairings(hint: Agent, card: Agent, field: Sequence[Agent], rivals: dict[str, Model]) -> Iterator[Pairing]:
    baseline = make_agent(BASELINE)
    yield hint, baseline, 4
    yield hint, baseline, 2
    yield card, baseline, 4
    for opponent in field:
        yield hint, opponent, 4
        yield hint, opponent, 2
    for name, model in rivals.items():
        rival = HintAgent(f"hint:model={name}", model)
        yield rival, hint, 4
        yield hint, rival, 4
        yield rival, baseline, 4
        yield hint, rival, 2


def _levels(model: Model, matches: Matches, seconds: float) -> pd.DataFrame:
    """Levels that were set against a user's field are given as they were measured then.

    A model only names that field, and seating it could run code that the file chose.
    """
    levels = model.levels
    if levels.field == (LEVELS_FIELD,):
        tips = make_agent(LEVELS_FIELD)
        found = _play(matches, [(HintAgent(name, model, name), tips, levels.players) for name in LEVELS], seconds)
    else:
        rows = [
            (name, ", ".join(levels.field), levels.players, 1 / levels.players, level.games, level.wins)
            for name, level in levels.by_name.items()
            if level.games
        ]
        found = _with_rates(pd.DataFrame(rows, columns=_MATCH_COLUMNS).astype({"games": int, "wins": int}))
    return found.assign(stated=found["agent"].map(levels.targets))


def _load_rivals(paths: Iterable[PathLike]) -> dict[str, Model]:
    """By file name, or by the whole path where two share a name."""
    files = list(dict.fromkeys(map(Path, paths)))
    names = [file.name for file in files]
    return {file.name if names.count(file.name) == 1 else str(file): load_model(file) for file in files}


@keeping_notes()
def assess(
    model: ModelLike = None,
    *,
    rivals: Iterable[PathLike] = (),
    field: AgentLike | Iterable[AgentLike] | None = None,
    effort: float | str = DEFAULT_EFFORT,
    seed: int | str | None = None,
    threads: int | str | None = None,
    progress: Callable[[float, str], None] | None = None,
) -> Assessment:
    """Measures a model (by default the shipped one) by the rules that it was calibrated for.

    `rivals` are other models to set it against, and `field` other agents. `effort` is roughly the minutes of one core
    to spend; with the seed, it fixes every figure.
    """
    return assess_model(
        load_model(model),
        None if model is None else Path(model).name,
        _load_rivals(rivals),
        read_opponents(field),
        minutes=values.number(effort, "effort", 0.0001, 100_000),
        seed=read_seed(seed),
        threads=thread_count(threads),
        progress=progress,
    )


def assess_model(
    loaded: Model,
    file: str | None,
    others: dict[str, Model],
    opponents: Sequence[Agent],
    *,
    minutes: float,
    seed: int,
    threads: int,
    progress: Callable[[float, str], None] | None,
) -> Assessment:
    """`assess`, once what it was given has been read. `file` is the model's name, or None for the shipped one."""
    matches = Matches(loaded.rules, seed, threads)
    seconds = 60 * minutes
    hint = HintAgent("hint", loaded)
    card = card_agent(loaded.card)
    built_in = [*map(make_agent, PRESETS), make_agent(BASELINE), card]
    sizes = [size for size in SIZES if size <= loaded.most_players]
    spent = 0.0

    def stage(share: float, doing: str) -> float:
        nonlocal spent
        if progress:
            progress(spent, doing)
        spent += share
        return share * seconds

    pairings = list(_headline_pairings(hint, card, opponents, others))
    headline = _play(matches, pairings, stage(0.2, "Measuring strength"))
    pairings = [(hint, each, size) for each in built_in for size in sizes]
    by_field = _play(matches, pairings, stage(0.2, "Playing every built-in agent"))
    levels = _levels(loaded, matches, stage(0.05, "Measuring the levels"))
    checks = Reliability(loaded, replace(matches, seed=seed // 2), sizes, stage(0.3, "Checking its numbers"), opponents)
    every_size = range(MIN_SEATS, loaded.most_players + 1)
    mistakes = plain_mistakes(loaded, matches, every_size, stage(0.02, "Looking for plain mistakes"))
    knocks = behaviour.knocks(loaded.network, matches, sizes, stage(0.05, "Watching it knock"))
    departures = behaviour.departures(loaded.network, matches, 4, stage(0.08, "Comparing it with the Tips"))
    inputs = input_worths(loaded.network, checks.samples, matches, [card] * 3, stage(0.1, "Taking its inputs away"))
    labels = [agent.label for agent in opponents]
    return Assessment(
        name=file or "The shipped Hint",
        command=command("assess", model=file, rival=list(others), field=labels, effort=f"{minutes:.12g}", seed=seed),
        seed=seed,
        curve=_curve(loaded),
        headline=headline,
        fields=by_field,
        levels=levels,
        chances=checks.chances(),
        gaps=checks.gaps(),
        knock_safety=checks.knock_safety(),
        risks=checks.risks(),
        high_knocks=checks.high_knocks(),
        knock_agreement=checks.knock_agreement(),
        mistakes=mistakes,
        knocks=knocks,
        departures=departures,
        inputs=inputs,
        _model=loaded,
        _rivals=others,
    )
