import json
from itertools import groupby

import numpy as np
import pytest
from matplotlib.figure import Figure

import scatlab
from scatlab import Hint
from scatlab.analysis.luck import CAUSES, follow_game, split_course
from scatlab.errors import ScatlabWarning
from scatlab.game.records import referee_record
from scatlab.registry import make_agent
from scatlab.search.hidden_hands import balanced_deals
from scatlab.search.rollouts import Rollouts
from tests.support.hands import record
from tests.support.playing import records_of

PARTS = ["start", *CAUSES]


def games_of(agents, count, **options):
    records = sorted(records_of(agents, count, **options), key=lambda each: each["game"])
    return [list(game) for _, game in groupby(records, key=lambda each: each["game"])][:count]


@pytest.mark.parametrize(
    "rules", [{"lives": 2}, {"lives": 1, "bus": True, "pat": True, "throw_back": "any", "thirty_one": "lowest"}]
)
def test_the_parts_add_up_to_the_result(rules):
    for game in games_of(["hint", "tips", "random"], 3, rules=rules):
        hands = [referee_record(each) for each in game]
        course = follow_game(hands, Hint(), rollouts=4)
        for seat, agent in enumerate(game[0]["agents"]):
            split = split_course(course, seat)
            assert split.end == (100 if hands[-1].result().lives_after[seat] else 0)
            assert split.start + split.cards + split.own_moves + split.other_moves == pytest.approx(split.end)
            assert all(0 <= step.chance <= 100 for step in split.steps)
            # With all the cards face up, turning them over tells nothing new.
            assert all(step.change == 0 for step in split.steps if step.event == "showdown")
            assert agent != "hint" or split.own_moves == 0


def test_sparing_repeats_and_using_threads_change_no_chance(monkeypatch):
    (game,) = games_of(["tips", "threshold", "random"], 1, rules={"lives": 1, "throw_back": "any"})
    fast = scatlab.review(game, by="step", threads=3)
    monkeypatch.setattr("scatlab.analysis.luck.without_repeats", lambda policy: policy)
    assert fast.equals(scatlab.review(game, by="step", threads=1))


def test_in_balanced_deals_each_card_is_drawn_equally_often():
    """Seat 0 moves last, and only the Q♠, J♠ and 10♠ of the 44 cards in the stock make its 31."""
    finished = referee_record(record(["AS KS 4H", "7C 7D 7H"], "stock 3D 3D", "knock", "stock 9H 4H", upcard="2C"))
    hand = finished.restarted()
    for turn in finished.turns[:2]:
        hand.play(turn)
    rollouts = Rollouts(hand.rules, [make_agent("threshold").policy()] * 2)
    for seed in range(3):
        lives = rollouts.play(hand.position(), ["stock"], *balanced_deals(hand, 80, np.random.default_rng(seed)))
        assert (len(lives), np.count_nonzero(lives[:, 0, 1] < 3)) == (88, 2 * 3)


def test_a_game_between_hints_is_all_luck():
    (game,) = games_of(["hint"] * 2, 1, rules={"lives": 1})
    rows = scatlab.review(game, by="game")
    assert (rows[["own_moves", "other_moves"]] == 0).all(axis=None) and rows.cards.abs().min() > 30


@pytest.mark.slow
def test_luck_averages_zero_for_a_player_whom_the_network_misjudges():
    """With one life, the first deal is the only one. The other player knocks at once on any hand, as no Hint would."""
    hint = Hint()
    splits = []
    for game in games_of(["hint", "threshold:knock=0"], 900, rules={"lives": 1}):
        course = follow_game([referee_record(each) for each in game], hint, rollouts=2)
        splits.append(split_course(course, game[0]["agents"].index("hint")))
    luck = np.array([split.cards for split in splits])
    margin = 3 * luck.std() / len(luck) ** 0.5
    assert abs(luck.mean()) < margin < 5
    assert np.mean([split.other_moves for split in splits]) > 2 * margin


def test_a_known_game():
    """Seat 0 passes up a sure win. After a knock on three of a kind, only a 31 can save it, and none comes."""
    game = record(["AS KS 4H", "7C 7D 7H"], "stock 3D 3D", "knock", "stock 9H 4H", upcard="QS", lives=[1, 1])
    split = split_course(follow_game([referee_record(game)], Hint()), 0)
    assert [(step.turn, step.event, step.kind) for step in split.steps] == [
        (0, "deal", "cards"),
        (1, "stock", "own_moves"),
        (1, "draw 3D", "cards"),
        (1, "throw 3D", "own_moves"),
        (2, "knock", "other_moves"),
        (3, "stock", "own_moves"),
        (3, "draw 9H", "cards"),
        (3, "throw 4H", "own_moves"),
        (3, "showdown", "cards"),
    ]
    chances = [step.chance for step in split.steps]
    assert chances[0] == 100 and split.steps[1].change < -50 and chances[6:] == [0, 0, 0]
    # Of the 44 cards in the stock, the J♠ and 10♠ make 31, and the 9♠ ties, which leaves the knocker safe.
    assert chances[5] == pytest.approx(100 * 2 / 44, abs=4)


@pytest.fixture(scope="module")
def two_games():
    return games_of(["tips", "threshold"], 2, rules={"lives": 2})


def test_games_are_found_in_a_log_that_mixes_tables_or_lacks_a_hand(two_games):
    first, second = two_games
    apart = scatlab.review(first + second, by="game")
    mixed = scatlab.review(sorted(first + second, key=lambda each: -each["number"]), by="game")
    mixed = mixed.sort_values(["game", "seat"], ignore_index=True)
    assert len(apart) == 4 and apart.drop(columns="line").equals(mixed.drop(columns="line"))
    unfinished = scatlab.review(first[:1], by="game")
    assert unfinished.hands.tolist() == [1, 1] and unfinished.end.between(1, 99).all()
    assert unfinished[PARTS].sum(axis=1).tolist() == pytest.approx(unfinished.end.tolist())


def test_a_note_says_that_games_were_cut(two_games):
    first, second = two_games
    with pytest.warns(ScatlabWarning, match="no end for 1 of its 2 games"):
        scatlab.review([first[0], *second], by="game")


def test_the_command_gives_the_rows_and_draws_the_chart(cli, tmp_path, two_games):
    (tmp_path / "log.jsonl").write_text("".join(json.dumps(each) + "\n" for game in two_games for each in game))
    (row,) = json.loads(cli("review", "log.jsonl", "--by", "game", "--agent", "tips", "--game", 1, "--json").stdout)
    steps = scatlab.review("log.jsonl", by="step", agent="tips", game=1)
    assert steps.groupby("cause").change.sum().to_dict() == pytest.approx({cause: row[cause] for cause in CAUSES})
    line = scatlab.plots.win_chances(steps, Figure().subplots()).lines[0]
    assert (100 * line.get_ydata()).tolist() == pytest.approx(steps.chance.tolist())
    result = cli("review", "log.jsonl", "--agent", "tips", "--game", 1, "--chart", "game.svg")
    assert f"{row['cards']:+.1f}" in result.stdout and "The cards" in (tmp_path / "game.svg").read_text()
    assert "already exists" in cli("review", "log.jsonl", "--chart", "game.svg").stderr
    result = cli("review", "log.jsonl", "--by", "step", "--chart", "game.svg", "--overwrite")
    assert "Hand 1, the deal" in result.stdout and "the first of 2 games" in result.stderr
