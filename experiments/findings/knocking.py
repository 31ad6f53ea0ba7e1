"""The best threshold by players and by turn."""

from typing import Any

from findings.figures import NEVER, best_knocks, best_of, gain, low_peak, points, variants, with_ties
from findings.runner import StudyRunner
from scatlab import plots
from scatlab.results import Results

PLAYERS = range(2, 10)
TURNS = ("Turn 1", "Turn 2", "Turn 3", "Later")
USUAL = 25


def _thresholds(by_turn: str) -> list[int]:
    scores = [int(score) for score in by_turn.split("/")]
    return scores + scores[-1:] * (len(TURNS) - len(scores))


def _best_on_turn(results: Results, players: int, turn: int) -> tuple[int, list[int]]:
    cells = {
        _thresholds(row.by_turn)[turn]: row
        for row in results.ranking.query(f"players == {players}").itertuples()
        if all(score == USUAL for other, score in enumerate(_thresholds(row.by_turn)) if other != turn)
    }
    return best_of(results, cells)


def _by_turn(runner: StudyRunner) -> list[dict[str, Any]]:
    results = runner.play("knock-turn")
    found = {players: [_best_on_turn(results, players, turn) for turn in range(len(TURNS))] for players in PLAYERS}
    runner.expect("no turn's best threshold is under 22", all(best >= 22 for row in found.values() for best, _ in row))
    runner.expect("thresholds rise at small tables", all(found[n][0][0] < found[n][-1][0] for n in (2, 3, 4)))
    rows = []
    for players, turns in found.items():
        # The winners of many comparisons look better than they are, so together they play again on new seeds.
        agents = {
            "best": f"threshold:by_turn={'/'.join(str(best) for best, _ in turns)}",
            "usual": "threshold:knock=25",
        }
        keys = {
            "agents": agents,
            "field": agents["usual"],
            "players": players,
            "games": 200_000,
            "seed": 3210 + players,
        }
        again = runner.run(keys)
        texts = [with_ties(*turn) for turn in turns]
        rows.append(
            {"Players": players}
            | dict(zip(TURNS, texts, strict=True))
            | {"Gain on 25, on new seeds": points(gain(again, {"subject": "best"}, {"subject": "usual"}), 2)}
        )
    return rows


def section(runner: StudyRunner) -> str:
    results = runner.play("knock-players")
    never = runner.play("knock-never")
    by_players = [
        {"Players": players, "Par": f"{1 / players:.1%}"} | best_knocks(results, players=players) for players in PLAYERS
    ]
    drops = [gain(results, {"knock": 21}, {"knock": 22}, players=players) for players in PLAYERS]
    runner.expect("21 is clearly worse than 22", all(drop.high < -0.01 for drop in drops))
    peaks = [gain(results, {"knock": low_peak(results, players=n)[0]}, {"knock": 24}, players=n) for n in PLAYERS]
    runner.expect("24 is within half a point of any threshold up to 28", all(peak.value < 0.005 for peak in peaks))
    waiting = [gain(results, {"knock": NEVER}, {"knock": 24}, players=players) for players in PLAYERS]
    runner.expect("never knocking beats 24 at every size of table", all(found.low > 0 for found in waiting))
    with runner.picture("knock-players", (7.5, 4.2)) as figure:
        plots.heat_map(results, figure.subplots(), x="knock", y="players")
    with runner.picture("knock-safety", (7.5, 3.2)) as figure:
        plots.knock_safety(results, figure.subplots(), players=4, where={"players": 4, "knock": 20})
    return runner.write(
        "knocking", by_players=by_players, by_turn=_by_turn(runner), never=variants(never, "field", "`{}`")
    )
