"""The shipped Hint: its strength, against two trained rivals too, and the honesty of its numbers."""

from pathlib import Path

import pandas as pd

import scatlab
from findings.figures import Estimate, Rows, percent, win_rate
from findings.runner import StudyRunner
from scatlab import plots
from scatlab.calibration.matches import BASELINE
from scatlab.hint.net.model import load_model

RIVALS = {name: Path(__file__).parent.parent / "rivals" / f"{name}.json" for name in ("fresh", "counter")}
FRESH, COUNTER = (f"hint:model={path.name}" for path in RIVALS.values())
SEED = 4100
EFFORT = 10
TRIAL_EFFORT = 0.001
# What is tested, by whom against whom, the players, and the least and most that the project accepts.
TESTS = (
    (f"`hint` against 3 × `{BASELINE}`", "hint", BASELINE, 4, 0.44, 1),
    (f"`hint` against `{BASELINE}`, heads-up", "hint", BASELINE, 2, 0.71, 1),
    (f"`card` against 3 × `{BASELINE}`", "card", BASELINE, 4, 0.33, 1),
    (f"A fresh ten-minute calibration against 3 × `{BASELINE}`", FRESH, BASELINE, 4, 0.41, 1),
    ("A counter-strategy against 3 × `hint`", COUNTER, "hint", 4, 0, 0.27),
)


def _tests(runner: StudyRunner, headline: pd.DataFrame) -> Rows:
    rows = []
    for test, agent, field, players, least, most in TESTS:
        found = win_rate(headline, agent=agent, field=field, players=players)
        target = f"at least {least:.0%}" if least else f"at most {most:.0%}"
        runner.expect(f"{test} wins {target}", least <= found.low and found.high <= most)
        rows.append({"Test": test, "Par": f"{1 / players:.0%}", "Target": target, "Wins": percent(found)})
    return rows


def _fields(fields: pd.DataFrame) -> Rows:
    return [
        {"Against a table of": f"`{field}`"}
        | {
            f"{players} players": percent(win_rate(fields, field=field, players=players))
            for players in fields["players"].unique()
        }
        for field in fields["field"].unique()
    ]


def _worst_bin(bins: pd.DataFrame) -> dict[str, str]:
    row = bins.loc[(bins["said"] - bins["found"]).abs().idxmax()]
    return {"said": f"{row['said']:.1%}", "found": percent(Estimate(row["found"], row["low"], row["high"]))}


def section(runner: StudyRunner) -> str:
    found = scatlab.assess(
        rivals=RIVALS.values(), effort=TRIAL_EFFORT if runner.games else EFFORT, seed=SEED, threads=runner.threads
    )
    found.report(runner.path("hint.html"))
    runner.save("hint", pd.concat([found.headline, found.fields, found.levels]))
    with runner.picture("hint-honesty", (10, 3.4)) as figure:
        for plot, ax in zip(
            (plots.reliability, plots.move_costs, plots.knock_reliability), figure.subplots(1, 3), strict=True
        ):
            plot(found, ax)
    histories = {name: load_model(path).history for name, path in RIVALS.items()}
    runner.expect("the counter-strategy began as the shipped Hint", histories["counter"][:-1] == load_model().history)
    against_fresh = win_rate(found.headline, agent="hint", field=FRESH, players=4)
    runner.expect("the Hint is level with the fresh one", against_fresh.low <= 0.25 <= against_fresh.high)
    runner.expect("the Hint is above par in every cell", (found.fields["low"] > found.fields["par"]).all())
    runner.expect(
        "every decile is within 3 points", (found.chances["said"] - found.chances["found"]).abs().max() < 0.03
    )
    return runner.write(
        "hint",
        command=found.command,
        made={name: history[-1] for name, history in {"shipped": load_model().history, **histories}.items()},
        tests=_tests(runner, found.headline),
        against_fresh=against_fresh,
        fields=_fields(found.fields),
        levels={level: win_rate(found.levels, agent=level) for level in found.levels["agent"]},
        **{name: _worst_bin(getattr(found, name)) for name in ("chances", "gaps", "knock_safety")},
    )
