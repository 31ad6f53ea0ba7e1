"""How the main house rules shift the best threshold."""

from findings.figures import NEVER, best_low_threshold, gain, row_of, threshold_columns
from findings.runner import StudyRunner
from scatlab import plots
from scatlab.lab.results import Results
from scatlab.lab.spec.value_lists import text_of

EXPERIMENTS = ("penalty", "tie", "throw-back", "lives", "trips", "first-round")
OF_LITTLE_EFFECT = (
    "trips=none",
    "trips=30.5",
    "throw_back=any",
    "first_round_knock=false",
    "lives=5",
    "knock_penalty=3",
)


def _check_claims(runner: StudyRunner, best: dict[str, int], ties: Results) -> None:
    usual = best["knock_penalty=2"]
    runner.expect("cheap knocks go lower", max(best["knock_penalty=1"], best["lives=1"]) < usual)
    for tie in ("shares", "loses"):
        waiting = gain(ties, {"knock": NEVER}, {"knock": usual}, knock_tie=tie)
        runner.expect("costly ties make it far better never to knock", waiting.low > 0.02)
    runner.expect("no throwing back lowers knocks most", min(best, key=best.__getitem__) == "throw_back=none")
    runner.expect("the other rules leave it at 23 to 25", all(23 <= best[name] <= 25 for name in OF_LITTLE_EFFECT))


def section(runner: StudyRunner) -> str:
    played = {name: runner.play(f"rule-{name}") for name in EXPERIMENTS}
    rows = []
    best = {}
    for results in played.values():
        rule = results.dimensions[0]
        for value in results.ranking[rule].unique().tolist():
            name = f"{rule}={text_of(value)}"
            best[name] = best_low_threshold(results, **{rule: value}).score
            table = row_of(results.tables, knock=25, **{rule: value})
            if table.rules != "default rules":  # those have their row under "When to knock"
                columns = threshold_columns(results, **{rule: value})
                rows.append({"House rule": f"`{name}`", **columns, "Hands a game": f"{table.hands_per_game:.1f}"})
    _check_claims(runner, best, played["tie"])
    with runner.picture("house-rules", (10, 6.4)) as figure:
        for ax, results in zip(figure.subplots(2, 2).flat, played.values(), strict=False):
            plots.sweep_curves(results, ax, x="knock")
    return runner.write("house-rules", rows=rows, best=best)
