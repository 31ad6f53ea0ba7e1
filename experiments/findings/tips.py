"""Each Tip of the rules page on trial."""

import numpy as np

from findings.figures import Estimate, gain, points, share, variants
from findings.runner import StudyRunner
from scatlab.report import shapes, style
from scatlab.results import Results

FIELD = "threshold:knock=25"


def _worth(results: Results, instead: str, **where: object) -> Estimate:
    """What following the Tip gains on doing `instead`."""
    (tip,) = [name for name in results.ranking["subject"].unique() if name.startswith("The Tip")]
    return gain(results, {"subject": tip}, {"subject": instead}, **where)


def _safety(results: Results, cell: str, query: str) -> Estimate:
    (number,) = results.ranking.query(cell)["cell"]
    knocks = results.knocks.query(f"cell == {number} and position == 0 and {query}")
    return share(knocks.query("outcome in ('safe', 'tied')")["knocks"].sum(), knocks["knocks"].sum())


def section(runner: StudyRunner) -> str:
    suit, knock, crowd, feed = (runner.play(f"tip-{name}") for name in ("suit", "knock", "crowd", "feed"))
    crowd_low = runner.play("tip-crowd-low")
    safety = runner.play("tip-safety")
    lower = crowd_low.ranking.query("subject.str.contains('17')")
    runner.expect("an early knocker gains by knocking lower in a crowd", (lower["standing"] == "best").all())
    worths = {
        "Pick a suit early": _worth(suit, "Never commit: keep the highest score", field=FIELD),
        "Knock at 27": _worth(knock, "Rising: 22, 23, 24, then 25", field=FIELD),
        "Knock lower in a crowd": _worth(crowd, "No lower in a crowd", players=7),
        "Don't feed the next player": _worth(feed, "Ignore the next player", field=FIELD),
    }
    *wrong, right = worths.values()
    runner.expect("the first three Tips lose games", all(worth.high < 0 for worth in wrong))
    runner.expect("picking a suit early costs most", min(wrong) == wrong[0])
    runner.expect("not feeding gains, but under a point", 0 < right.low < right.high < 0.01)
    by_players = {n: _safety(safety, f"players == {n}", f"players == {n} and turn == 1 and score < 22") for n in (2, 9)}
    runner.expect("a low knock is safer with more players", by_players[9].low > by_players[2].high)

    with runner.picture("tips", (7, 2.2)) as figure:
        ax = style.dress(figure.subplots(), "x")
        estimates = 100 * np.array(list(worths.values()))
        shapes.dots(ax, list(worths), estimates, [points(worth) for worth in worths.values()], estimates[:, 1] > 0)
        shapes.reference(ax, 0, vertical=True)
        ax.set_xlabel("Points of win rate gained by following the Tip")
    return runner.write(
        "tips",
        worths=list(worths.values()),
        suit=variants(suit, "field", "Against `{}`"),
        knock=variants(knock, "field", "Against `{}`"),
        crowd=variants(crowd, "players", "{} players"),
        crowd_low=variants(crowd_low, "players", "{} players"),
        feed=variants(feed, "field", "Against `{}`"),
        safe_27=_safety(safety, "players == 4", "players == 4 and turn <= 3 and score == 27"),
        safe_23=_safety(safety, "players == 4", "players == 4 and turn <= 3 and score == 23"),
        safe_low=by_players,
    )
