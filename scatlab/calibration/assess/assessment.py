"""`scatlab.assess`: measures a model on fresh deals, for its calibration report."""

import shlex
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from scatlab import values
from scatlab.agents.base import Agent
from scatlab.agents.builtin.card import card_agent
from scatlab.agents.builtin.parts import PRESETS
from scatlab.calibration.assess import behaviour
from scatlab.calibration.assess.reliability import SelfPlay
from scatlab.calibration.matches import BASELINE, Trials
from scatlab.files import PathLike, expanded
from scatlab.hint.net.hint_agent import HintAgent
from scatlab.hint.net.model import LEVELS, Model, ModelLike, load_model
from scatlab.lab.stats.intervals import wilson
from scatlab.registry import make_agent
from scatlab.threads import thread_count
from scatlab.values import read_seed

DEFAULT_EFFORT = 1.0
SIZES = (2, 3, 4, 6, 9)
Match = tuple[Agent, Agent, int]  # an agent, its field, and the number of players


@dataclass(frozen=True, eq=False)
class Assessment:
    """Tidy tables, in which `low` and `high` bound a 95% interval. docs/calibration.md describes them."""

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
    knocks: pd.DataFrame
    departures: pd.DataFrame
    inputs: pd.DataFrame
    _model: Model
    _rivals: dict[str, Model]

    def report(self, path: PathLike) -> None:
        """Writes the calibration report: one self-contained HTML page."""
        from scatlab.calibration.assess.page import write_calibration_page

        write_calibration_page(self, self._model, self._rivals, expanded(path))


def _with_rates(counts: pd.DataFrame) -> pd.DataFrame:
    low, high = wilson(counts["wins"], counts["games"])
    return counts.assign(win_rate=counts["wins"] / counts["games"], low=low, high=high)


def _curve(model: Model) -> pd.DataFrame:
    rows = []
    before = 0
    for run in model.history:
        rows += [(before + positions, wins, games) for positions, wins, games in run["curve"]]
        before += run["positions"]
    return _with_rates(pd.DataFrame(rows, columns=["positions", "wins", "games"]))


def _play(trials: Trials, matches: Sequence[Match], seconds: float) -> pd.DataFrame:
    rows = []
    for agent, field, players in matches:
        agents = [agent, *[field] * (players - 1)]
        wins = trials.wins(agents, trials.games_in(seconds / len(matches), agents))
        rows.append((agent.label, field.label, players, 1 / players, len(wins), int(wins.sum())))
    return _with_rates(pd.DataFrame(rows, columns=["agent", "field", "players", "par", "games", "wins"]))


def _headline_matches(hint: Agent, card: Agent, rivals: dict[str, Model]) -> Iterator[Match]:
    baseline = make_agent(BASELINE)
    yield from ((hint, baseline, 4), (hint, baseline, 2), (card, baseline, 4))
    for name, model in rivals.items():
        rival = HintAgent(f"hint:model={name}", model)
        yield from ((rival, hint, 4), (hint, rival, 4), (rival, baseline, 4))


def _load_rivals(paths: Iterable[PathLike]) -> dict[str, Model]:
    """By file name, or by the whole path where two share a name."""
    files = list(dict.fromkeys(map(Path, paths)))
    names = [file.name for file in files]
    return {file.name if names.count(file.name) == 1 else str(file): load_model(file) for file in files}


def assess(
    model: ModelLike = None,
    *,
    rivals: Iterable[PathLike] = (),
    effort: float | str = DEFAULT_EFFORT,
    seed: int | str | None = None,
    threads: int | str | None = None,
    progress: Callable[[float, str], None] | None = None,
) -> Assessment:
    """Measures a model (by default the shipped one) by the rules that it was calibrated for.

    `rivals` are other models to set it against. `effort` is roughly the minutes of one core to spend; with the seed, it
    fixes every figure.
    """
    loaded = load_model(model)
    others = _load_rivals(rivals)
    minutes = values.number(effort, "effort", 0.0001, 100_000)
    seed = read_seed(seed)
    trials = Trials(loaded.rules, seed, thread_count(threads))
    seconds = 60 * minutes
    hint = HintAgent("hint", loaded)
    card = card_agent(loaded.card)
    tips = make_agent("tips")
    fields = [*map(make_agent, PRESETS), make_agent(BASELINE), card]
    sizes = [size for size in SIZES if size <= loaded.most_players]
    spent = 0.0

    def stage(share: float, doing: str) -> float:
        nonlocal spent
        if progress:
            progress(spent, doing)
        spent += share
        return share * seconds

    headline = _play(trials, list(_headline_matches(hint, card, others)), stage(0.2, "Measuring strength"))
    matches = [(hint, field, size) for field in fields for size in sizes]
    by_field = _play(trials, matches, stage(0.2, "Playing every built-in agent"))
    levels = _play(
        trials, [(HintAgent(level, loaded, level), tips, 4) for level in LEVELS], stage(0.05, "Measuring the levels")
    )
    self_play = SelfPlay(loaded, replace(trials, seed=seed // 2), sizes, stage(0.2, "Checking its chances"))
    knocks = behaviour.knocks(loaded.network, trials, sizes, stage(0.05, "Watching it knock"))
    departures = behaviour.departures(loaded.network, trials, 4, stage(0.15, "Comparing it with the Tips"))
    means = self_play.samples["inputs"].mean(axis=0)
    inputs = behaviour.input_worths(loaded.network, means, trials, [card] * 3, stage(0.15, "Taking its inputs away"))
    words = [] if model is None else ["--model", Path(model).name]
    words += [word for name in others for word in ("--rival", name)]
    return Assessment(
        name="The shipped Hint" if model is None else Path(model).name,
        command=shlex.join(["scatlab", "assess", *words, "--effort", repr(minutes), "--seed", str(seed)]),
        seed=seed,
        curve=_curve(loaded),
        headline=headline,
        fields=by_field,
        levels=levels.assign(stated=list(LEVELS.values())),
        chances=self_play.chances(),
        gaps=self_play.gaps(),
        knock_safety=self_play.knock_safety(),
        knocks=knocks,
        departures=departures,
        inputs=inputs,
        _model=loaded,
        _rivals=others,
    )
