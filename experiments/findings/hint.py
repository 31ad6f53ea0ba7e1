"""The shipped Hint: its strength, whether its numbers come true, and how it was made."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

import scatlab
from findings.figures import Estimate, Rows, percent, points, win_rate
from findings.runner import StudyRunner
from scatlab import plots
from scatlab.calibration.assess.assessment import Assessment
from scatlab.calibration.assess.page import figures_checked, worst_band
from scatlab.calibration.matches import Matches
from scatlab.game.rules import DEFAULT_RULES
from scatlab.hint.net.model import load_model
from scatlab.registry import make_agent
from scatlab.stats import paired_difference
from scatlab.threads import thread_count

# The Hint of scatlab 0.2.0, from which the shipped one was trained.
TEACHER = f"hint:model={Path(__file__).parents[2] / 'tests' / 'released' / 'v0_2' / 'model.json'}"
SEED = 4200
EFFORT = 2
TRIAL_EFFORT = 0.001
GAMES = {2: 24_000, 4: 18_000}  # for each of the two Hints against each field, by the size of the table


def _gains(runner: StudyRunner, fields: list[str]) -> pd.DataFrame:
    """The shipped Hint and its teacher against each field, on the same deals."""
    hints = make_agent("hint"), make_agent(TEACHER)
    rows = []
    for number, field in enumerate(fields, 1):
        matches = Matches(DEFAULT_RULES, SEED + number, thread_count(runner.threads))
        for players, games in GAMES.items():
            wins = [matches.wins_against(hint, [make_agent(field)], players, runner.games or games) for hint in hints]
            rows.append(("teacher" if field == TEACHER else field, players, len(wins[0]), *paired_difference(*wins)))
    return pd.DataFrame(rows, columns=["field", "players", "games", "gain", "low", "high"])


def _mean_gain(gains: pd.DataFrame) -> Estimate:
    """Each field has deals of its own, so the errors are independent."""
    gain = gains["gain"].mean()
    margin = ((gains["high"] - gains["gain"]) ** 2).sum() ** 0.5 / len(gains)
    return Estimate(gain, gain - margin, gain + margin)


def _field_rows(fields: pd.DataFrame) -> Rows:
    rows = []
    for field in fields["field"].unique():
        row = {"Against a table of": f"`{field}`"}
        for players in (2, 4, 9):
            row[f"{players} players"] = percent(win_rate(fields, field=field, players=players))
        rows.append(row)
    return rows


def _worst_rows(found: Assessment) -> Rows:
    rows = []
    for name, bands in figures_checked(found).items():
        row = worst_band(bands)
        if row is None:  # as in a short trial
            continue
        happened = percent(Estimate.in_row(row, "found"))
        rows.append({"The Hint's figure": name, "It said": f"{row['said']:.1%}", "What happened": happened})
    return rows


def section(runner: StudyRunner) -> str:
    found = scatlab.assess(effort=TRIAL_EFFORT if runner.games else EFFORT, seed=SEED, threads=runner.threads)
    # The card's win rate has a section of its own.
    replace(found, headline=found.headline.query("agent == 'hint'")).report(runner.path("hint.html"))
    with runner.picture("hint-reliability", (10, 3.4)) as figure:
        left, middle, right = figure.subplots(1, 3)
        plots.reliability(found, left)
        plots.move_costs(found, middle)
        plots.risk_reliability(found, right)
    gains = _gains(runner, [TEACHER, *found.fields["field"].unique()])
    runner.save("hint", pd.concat([found.fields, found.levels]))
    runner.save("hint-gains", gains)
    runner.expect("the Hint is above par in every cell", (found.fields["low"] > found.fields["par"]).all())
    return runner.write(
        "hint",
        command=found.command,
        history=load_model().history,
        gains={players: points(_mean_gain(rows), 2) for players, rows in gains.groupby("players")},
        fields=_field_rows(found.fields),
        levels={level: win_rate(found.levels, agent=level) for level in found.levels["agent"]},
        worst=_worst_rows(found),
        knocks=found.knock_agreement.iloc[0],
    )
