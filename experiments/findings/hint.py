"""The shipped Hint: its strength, what it gains on the earlier one, and whether its numbers come true."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

import scatlab
from findings.figures import Estimate, Rows, percent, points, win_rate
from findings.runner import StudyRunner
from scatlab import plots
from scatlab.agents.base import Agent
from scatlab.calibration.matches import Matches
from scatlab.game.rules import DEFAULT_RULES
from scatlab.hint.agents.hint import HintAgent
from scatlab.hint.net.model import load_model
from scatlab.registry import make_agent
from scatlab.stats import paired_difference, share
from scatlab.threads import thread_count

RIVALS = Path(__file__).parent.parent / "rivals"
STRANGERS = ("fresh", "counter")
SEED = 4200
EFFORT = 3
TRIAL_EFFORT = 0.001
# Games for each of the two models, by the size of the table.
GAMES = {2: 48_000, 4: 36_000}
STRANGER_GAMES = {2: 120_000, 4: 72_000}  # the gain against strong players matters most
SIZE_NAMES = {2: "Heads-up", 4: "Four players"}


def _rival(name: str) -> Agent:
    return HintAgent(name, load_model(RIVALS / f"{name}.json"))


def _gains(runner: StudyRunner, fields: list[Agent]) -> pd.DataFrame:
    """The shipped and the released Hint against each field, on the same deals."""
    matches = Matches(DEFAULT_RULES, SEED + 1, thread_count(runner.threads))
    hint = make_agent("hint")
    released = _rival("released")
    rows = []
    for field in fields:
        for players, games in (STRANGER_GAMES if field.label in STRANGERS else GAMES).items():
            new = matches.wins_against(hint, [field], players, runner.games or games)
            old = matches.wins_against(released, [field], players, runner.games or games)
            gain = paired_difference(new, old)
            rows.append((field.label, players, len(new), int(new.sum()), *gain))
    return pd.DataFrame(rows, columns=["field", "players", "games", "wins", "gain", "low", "high"])


def _gain_rows(gains: pd.DataFrame, names: dict[str, str]) -> Rows:
    rows = {field: {"Against": names.get(field, f"`{field}`")} for field in gains["field"]}
    for row in gains.itertuples():
        rows[row.field][SIZE_NAMES[row.players]] = points(Estimate(row.gain, row.low, row.high))
    return list(rows.values())


def _against_released(runner: StudyRunner) -> dict[int, Estimate]:
    matches = Matches(DEFAULT_RULES, SEED + 2, thread_count(runner.threads))
    rates = {}
    for players, games in GAMES.items():
        wins = matches.wins_against(make_agent("hint"), [_rival("released")], players, runner.games or 4 * games)
        rates[players] = share(int(wins.sum()), len(wins))
    return rates


def _field_rows(fields: pd.DataFrame) -> Rows:
    rows = []
    for field in fields["field"].unique():
        row = {"Against a table of": f"`{field}`"}
        for players in fields["players"].unique():
            row[f"{players} players"] = percent(win_rate(fields, field=field, players=players))
        rows.append(row)
    return rows


def _worst_band(bands: pd.DataFrame) -> dict[str, str]:
    row = bands.loc[(bands["said"] - bands["found"]).abs().idxmax()]
    return {"said": f"{row['said']:.1%}", "found": percent(Estimate(row["found"], row["low"], row["high"]))}


def section(runner: StudyRunner) -> str:
    found = scatlab.assess(effort=TRIAL_EFFORT if runner.games else EFFORT, seed=SEED, threads=runner.threads)
    # The card's win rate has a section of its own.
    replace(found, headline=found.headline.query("agent == 'hint'")).report(runner.path("hint.html"))
    with runner.picture("hint-reliability", (10, 3.4)) as figure:
        left, middle, right = figure.subplots(1, 3)
        plots.reliability(found, left)
        plots.move_costs(found, middle)
        plots.knock_reliability(found, right)
    built_in = [make_agent(field) for field in found.fields["field"].unique()]
    gains = _gains(runner, [*map(_rival, STRANGERS), *built_in])
    runner.save("hint", pd.concat([found.fields, found.levels]))
    against_released = _against_released(runner)
    mistakes = found.mistakes.sum()
    runner.expect("the Hint is above par in every cell", (found.fields["low"] > found.fields["par"]).all())
    runner.expect(
        "its chances are within 3 points", (found.chances["said"] - found.chances["found"]).abs().max() < 0.03
    )
    runner.expect("it beats the released Hint heads-up", against_released[2].low > 0.5)
    runner.expect("it beats the released Hint at a table of four", against_released[4].low > 0.25)
    runner.expect("it is no worse against any opponent", (gains["high"] > 0).all())
    return runner.write(
        "hint",
        command=found.command,
        history=load_model().history,
        strangers={name: load_model(RIVALS / f"{name}.json").history[-1] for name in STRANGERS},
        against_released=against_released,
        gains=_gain_rows(gains, {name: f"The {name} model" for name in STRANGERS}),
        fields=_field_rows(found.fields),
        levels={level: win_rate(found.levels, agent=level) for level in found.levels["agent"]},
        mistakes={name: f"{count:,}" for name, count in mistakes.items()},
        chances=_worst_band(found.chances),
        gaps=_worst_band(found.gaps),
        knock_safety=_worst_band(found.knock_safety),
    )
