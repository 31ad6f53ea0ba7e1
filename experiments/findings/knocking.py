"""The best threshold by players and by turn."""

from findings.figures import (
    NEVER,
    BestThreshold,
    Rows,
    best_low_threshold,
    best_threshold,
    gain,
    gains_on_first,
    points,
    threshold_columns,
)
from findings.runner import StudyRunner
from scatlab import plots
from scatlab.lab.results import Results

PLAYERS = range(2, 10)
TURNS = ("Turn 1", "Turn 2", "Turn 3", "Later turns")
USUAL = 25
RECHECK_GAMES = 200_000
RECHECK_SEED = 3210


def _thresholds(by_turn: str) -> list[int]:
    """One for each of TURNS, so that "22/25" gives [22, 25, 25, 25]."""
    scores = [int(score) for score in by_turn.split("/")]
    return scores + scores[-1:] * (len(TURNS) - len(scores))


def _best_on_turn(results: Results, players: int, turn: int) -> BestThreshold:
    rows = {}
    for row in results.ranking.query(f"players == {players}").itertuples():
        on_other_turns = _thresholds(row.by_turn)
        on_this_turn = on_other_turns.pop(turn)
        if set(on_other_turns) == {USUAL}:
            rows[on_this_turn] = row
    return best_threshold(results, rows)


def _gain_on_new_deals(runner: StudyRunner, players: int, turns: list[BestThreshold]) -> str:
    """The winners of many comparisons look better than they are, so they play again, all together."""
    usual = f"threshold:knock={USUAL}"
    best = "threshold:by_turn=" + "/".join(str(turn.score) for turn in turns)
    design = {
        "agents": {"best": best, "usual": usual},
        "field": usual,
        "players": players,
        "games": RECHECK_GAMES,
        "seed": RECHECK_SEED + players,
    }
    return points(gain(runner.run(design), {"subject": "best"}, {"subject": "usual"}), 2)


def _by_turn(runner: StudyRunner) -> Rows:
    results = runner.play("knock-turn")
    rows = []
    for players in PLAYERS:
        turns = [_best_on_turn(results, players, turn) for turn in range(len(TURNS))]
        runner.expect("no turn's best threshold is under 22", all(turn.score >= 22 for turn in turns))
        runner.expect("thresholds rise at small tables", players > 4 or turns[0].score < turns[-1].score)
        rows.append(
            {
                "Players": players,
                **dict(zip(TURNS, turns, strict=True)),
                "Gain on new deals": _gain_on_new_deals(runner, players, turns),
            }
        )
    return rows


def _check_claims(runner: StudyRunner, results: Results, players: int) -> None:
    drop = gain(results, {"knock": 21}, {"knock": 22}, players=players)
    runner.expect("21 is clearly worse than 22", drop.high < -0.01)
    best = best_low_threshold(results, players=players).score
    lead = gain(results, {"knock": best}, {"knock": 24}, players=players)
    runner.expect("24 is within half a point of any threshold up to 28", lead.value < 0.005)
    waiting = gain(results, {"knock": NEVER}, {"knock": 24}, players=players)
    runner.expect("never knocking beats 24 at every size of table", waiting.low > 0)


def section(runner: StudyRunner) -> str:
    results = runner.play("knock-players")
    never = runner.play("knock-never")
    by_players = []
    for players in PLAYERS:
        _check_claims(runner, results, players)
        columns = threshold_columns(results, players=players)
        by_players.append({"Players": players, "Par": f"{1 / players:.1%}", **columns})
    with runner.picture("knock-players", (7.5, 4.2)) as figure:
        plots.heat_map(results, figure.subplots(), x="knock", y="players")
    with runner.picture("knock-safety", (7.5, 3.2)) as figure:
        plots.knock_safety(results, figure.subplots(), players=4, where={"players": 4, "knock": 20})
    return runner.write(
        "knocking",
        by_players=by_players,
        never=gains_on_first(never, "field", "Against `{}`"),
        by_turn=_by_turn(runner),
        recheck_games=runner.games or RECHECK_GAMES,
        recheck_seed=RECHECK_SEED,
    )
