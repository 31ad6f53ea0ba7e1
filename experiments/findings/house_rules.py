"""How the main house rules shift the best threshold."""

from findings.figures import NEVER, best_knocks, gain, low_peak, row_of
from findings.runner import StudyRunner
from scatlab import plots
from scatlab.lab.spec.swept import text_of

EXPERIMENTS = ("penalty", "tie", "throw-back", "lives", "trips", "first-round")


def section(runner: StudyRunner) -> str:
    played = [runner.play(f"rule-{name}") for name in EXPERIMENTS]
    rows = []
    best = {}
    for results in played:
        rule = results.dimensions[0]
        for value in results.ranking[rule].unique().tolist():
            name = f"{rule}={text_of(value)}"
            table = row_of(results.tables, knock=25, **{rule: value})
            found = best_knocks(results, **{rule: value})
            best[name] = low_peak(results, **{rule: value})[0]
            label = "Default rules" if table.rules == "default rules" else f"`{name}`"
            row = {"House rule": label} | found | {"Hands a game at 25": f"{table.hands_per_game:.1f}"}
            rows.insert(0 if label == "Default rules" else len(rows), row)
    usual = best["knock_penalty=2"]
    runner.expect("cheap knocks go lower", max(best["knock_penalty=1"], best["lives=1"]) < usual)
    ties = [gain(played[1], {"knock": NEVER}, {"knock": usual}, knock_tie=tie) for tie in ("shares", "loses")]
    runner.expect("costly ties make it far better never to knock", all(found.low > 0.02 for found in ties))
    runner.expect("no throwing back lowers knocks most", min(best, key=best.__getitem__) == "throw_back=none")
    little = ("trips=none", "trips=30.5", "throw_back=any", "first_round_knock=false", "lives=5", "knock_penalty=3")
    runner.expect("the other rules leave it at 23 to 25", all(23 <= best[name] <= 25 for name in little))
    with runner.picture("house-rules", (10, 6.4)) as figure:
        for ax, results in zip(figure.subplots(2, 2).flat, played, strict=False):
            plots.sweep_curves(results, ax, x="knock")
    return runner.write("house-rules", rows=rows, best=best)
