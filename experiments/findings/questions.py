"""Three questions that only the rows can answer: tells, comebacks, and the time of the knock."""

import pandas as pd

from findings.figures import percent
from findings.runner import STUDY_FILES, StudyRunner
from scatlab import mean_by_game
from scatlab.stats import Estimate

_STRONG = 25
_TURNS = (1, 2, 3, 4)
_TURN_COLUMNS = ["game", "own_turn", "players", "action", "score", "after_knock"]


def section(runner: StudyRunner) -> str:
    results = runner.run(STUDY_FILES / "questions.toml")
    turns = results.turn_rows(columns=_TURN_COLUMNS)
    players = results.player_rows(columns=["game", "seat", "players", "lives", "won"])

    draws = turns.query(f"action in ('stock', 'take') and not after_knock and own_turn in {_TURNS}")
    knocks = turns.query("action == 'knock'")
    last_lives = players.query("lives == 1").drop_duplicates(["game", "seat"])
    answers = {
        "strong": mean_by_game(draws.assign(strong=draws["score"] >= _STRONG), "strong", ["action", "own_turn"]),
        "comeback": mean_by_game(last_lives, "won", "players"),
        "early": mean_by_game(knocks.assign(early=knocks["own_turn"] <= 3), "early", "players"),
    }
    runner.save("questions", pd.concat(answers, names=["question"]).reset_index("question"))

    def answer(question: str, where: str) -> Estimate:
        (row,) = answers[question].query(where).to_dict("records")
        return Estimate.in_row(row, "mean")

    after_take = [answer("strong", f"action == 'take' and own_turn == {turn}") for turn in _TURNS]
    after_stock = [answer("strong", f"action == 'stock' and own_turn == {turn}") for turn in _TURNS]
    comeback = {size: answer("comeback", f"players == {size}") for size in (2, 3, 4)}
    early = {size: answer("early", f"players == {size}") for size in (2, 4)}
    runner.expect("a take on the first turn tells little", after_take[0].high < 1.5 * after_stock[0].low)
    runner.expect("a take on the third turn more than doubles the chance", after_take[2].low > 2 * after_stock[2].high)
    runner.expect("the knock comes sooner at a full table", early[4].low > early[2].high)
    tells = [
        {"After": move, **{f"Turn {turn}": percent(share) for turn, share in zip(_TURNS, shares, strict=True)}}
        for move, shares in (("Taking the discard", after_take), ("Drawing from the stock", after_stock))
    ]
    return runner.write("questions", strong=_STRONG, tells=tells, comeback=comeback, early=early)
