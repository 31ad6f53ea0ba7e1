"""Each of the four Tips on trial. `templates/tips.md` quotes them."""

import numpy as np

from findings.figures import Estimate, gain, gains_on_first, points
from findings.runner import StudyRunner
from scatlab.lab.results import Results
from scatlab.pages import shapes, style
from scatlab.stats import share

FIELD = "threshold:knock=25"


def _worth(results: Results, instead: str, **where: object) -> Estimate:
    """What following the Tip gains on doing `instead`."""
    (tip,) = [name for name in results.ranking["subject"].unique() if name.startswith("The Tip")]
    return gain(results, {"subject": tip}, {"subject": instead}, **where)


def _safety(results: Results, players: int, which_knocks: str) -> Estimate:
    """The share of the subject's knocks that cost it no life, while all the players are still in."""
    (cell,) = results.ranking.query(f"players == {players}")["cell"]
    knocks = results.knocks.query(f"cell == {cell} and position == 0 and players == {players} and {which_knocks}")
    safe = knocks.query("outcome in ('safe', 'tied')")
    return share(safe["knocks"].sum(), knocks["knocks"].sum())


def _draw_worths(runner: StudyRunner, worths: dict[str, Estimate]) -> None:
    with runner.picture("tips", (7, 2.2)) as figure:
        ax = style.dress(figure.subplots(), "x")
        estimates = 100 * np.array(list(worths.values()))
        texts = [points(worth) for worth in worths.values()]
        shapes.dots(ax, list(worths), estimates, texts, [worth.low > 0 for worth in worths.values()])
        shapes.reference(ax, 0, vertical=True)
        ax.set_xlabel("Points of win rate gained by following the Tip")


def section(runner: StudyRunner) -> str:
    suit = runner.play("tip-suit")
    knock = runner.play("tip-knock")
    crowd = runner.play("tip-crowd")
    feed = runner.play("tip-feed")
    crowd_low = runner.play("tip-crowd-low")
    safety = runner.play("tip-safety")

    worths = {
        "Pick a suit early": _worth(suit, "Never commit: keep the highest score", field=FIELD),
        "Knock at 27": _worth(knock, "Knock at 22, 23, 24 and then 25", field=FIELD),
        "Knock lower with more players": _worth(crowd, "No lower in a crowd", players=7),
        "Don't feed the next player": _worth(feed, "Ignore the next player", field=FIELD),
    }
    _draw_worths(runner, worths)
    *wrong, right = worths.values()
    runner.expect("the first three Tips lose games", all(worth.high < 0 for worth in wrong))
    runner.expect("picking a suit early costs most", min(wrong) == wrong[0])
    runner.expect("not feeding gains, but under a point", 0 < right.low < right.high < 0.01)
    lower = crowd_low.ranking.query("subject.str.contains('17')")
    runner.expect("an early knocker gains by knocking lower in a crowd", (lower["standing"] == "best").all())
    safe_low = {players: _safety(safety, players, "turn == 1 and score < 22") for players in (2, 9)}
    runner.expect("a low knock is safer with more players", safe_low[9].low > safe_low[2].high)

    return runner.write(
        "tips",
        suit=gains_on_first(suit, "field", "Against `{}`"),
        knock=gains_on_first(knock, "field", "Against `{}`"),
        crowd=gains_on_first(crowd, "players", "{} players"),
        crowd_low=gains_on_first(crowd_low, "players", "{} players"),
        feed=gains_on_first(feed, "field", "Against `{}`"),
        safe_27=_safety(safety, 4, "turn <= 3 and score == 27"),
        safe_23=_safety(safety, 4, "turn <= 3 and score == 23"),
        safe_low=safe_low,
    )
