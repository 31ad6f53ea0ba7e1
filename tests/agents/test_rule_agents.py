"""What each built-in rule does, against slow twins and in chosen positions."""

from functools import partial

import pytest

from scatlab.agents.seated import SeatedAgent
from scatlab.errors import ScatlabError
from scatlab.game.cards import parse_card, parse_cards
from scatlab.game.public import Turn
from scatlab.game.referee import Hand
from scatlab.game.rules import Rules
from scatlab.lab.spec.table import Table
from scatlab.registry import make_agent, with_parameters
from tests.support import own_agents
from tests.support.playing import decisions, records_of, tally_of


def move(agent, cards, *, top="2D", drawn=None, fed=None, **rules):
    """The move of seat 0, heads-up. With `fed`, seat 1 has just picked that card up and thrown `top`."""
    other = parse_cards(f"{top if fed else '2H'} 3D 4D")
    hand = Hand(Rules(**rules), [3, 3], 0 if fed else 1, [parse_cards(cards), other], parse_card(fed or top))
    if fed:
        hand.play(Turn(1, "take", None, parse_card(top)))
    seated = SeatedAgent(make_agent(agent))
    if not drawn:
        return seated.action(hand)
    hand.act("stock", parse_card(drawn))
    return str(seated.throw(hand))


@pytest.mark.parametrize("rules", [{}, {"trips": 30.5, "throw_back": "any", "min_knock": 26}, {"throw_back": "none"}])
@pytest.mark.parametrize("knock", [0, 24, 31])
def test_threshold_plays_like_its_plain_and_batch_twins(knock, rules):
    agents = [f"threshold:knock={knock}", partial(own_agents.plain, knock=knock), own_agents.Batched(knock)]
    compiled, plain, batched = (tally_of([agent, "tips", "random"], 50, rules=rules) for agent in agents)
    assert compiled == plain == batched


def test_threshold_in_chosen_positions():
    assert [move("threshold", cards) for cards in ("KS 9S 8S", "KS 9S 7S")] == ["knock", "stock"]
    assert [move("threshold", "KS 9S 6S", top=top) for top in ("7S", "6C")] == ["take", "stock"]
    assert move("threshold", "KS 9S QH", drawn="JD") == "JD"
    assert move("threshold", "KS 9S 5H", drawn="5C") == "5C"


@pytest.mark.parametrize(("throw_back", "pats"), [("stock", False), ("any", False), ("none", True)])
def test_threshold_stands_pat_only_when_it_would_have_to_keep_a_stock_card(throw_back, pats):
    records = records_of(["threshold"] * 3, 18, rules={"pat": True, "throw_back": throw_back})
    assert any(turn["action"] == "pat" for record in records for turn in record["turns"]) == pats


@pytest.mark.parametrize(
    ("agent", "threshold"),
    [
        ("tips", lambda players, turn: max(23, 27 - max(0, turn - 3) - (players >= 5))),
        ("threshold:by_turn=18/26/22", lambda players, turn: [18, 26, 22][min(turn, 3) - 1]),
        ("threshold:by_players=19/28/23", lambda players, turn: [19, 28, 23][min(players, 4) - 2]),
        (
            "threshold:knock=20,by_turn=20/23,by_players=22/20",
            lambda players, turn: 20 + 3 * (turn > 1) + 2 * (players == 2),
        ),
        ("threshold:knock=20,per_turn=1.5", lambda players, turn: 20 + int(1.5 * (turn - 1))),
    ],
)
def test_knock_thresholds(agent, threshold):
    knocks = 0
    for record in records_of([agent] * 6, 1, most=200):
        for hand, made in decisions(record):
            if not hand.drawn and hand.knocker is None:
                assert (made == "knock") == (hand.score(hand.seat) >= threshold(hand.players, hand.round + 1))
                knocks += made == "knock"
    assert knocks > 100


def test_a_committed_suit_is_collected_until_another_is_enough_better():
    # Committed to spades with 12; the ace of hearts would make 20.
    position = {"cards": "KS 2S 9H", "top": "AH"}
    agents = ("tips", "suit-commit:switch=9", "suit-commit:switch=8", "threshold")
    assert [move(agent, **position) for agent in agents] == ["stock", "stock", "take", "take"]


def test_when_a_suit_is_committed_to():
    position = {"cards": "9S 3S 8H", "top": "AH"}
    agents = ("tips", "tips:commit_value=9", "tips:commit_value=9,commit_cards=3", "tips:commit_turn=1")
    assert [move(agent, **position) for agent in agents] == ["take", "stock", "take", "stock"]


def test_small_gains_can_be_passed_up():
    agents = ("threshold:min_gain=3", "threshold:min_gain=4", "threshold:min_gain=4,reach=24")
    assert [move(agent, "KS 9S 2S", top="5S") for agent in agents] == ["take", "stock", "take"]


def test_tips_holds_back_a_high_card_of_the_next_players_suit_for_up_to_two_points():
    assert move("tips", "KS 9S 2S", drawn="QH", fed="7H") == "2S"
    assert move("tips", "KS 9S 3S", drawn="QH", fed="7H") == "QH"
    assert move("tips:guard_cost=3", "KS 9S 3S", drawn="QH", fed="7H") == "3S"
    assert move("tips", "KS 9S 2S", drawn="9H", fed="7H") == "9H"
    assert move("tips", "KS 9S 2S", drawn="QH", fed="7C") == "QH"


def test_opponent_aware_weighs_its_loss_against_the_next_players_gain():
    agents = ("opponent-aware", "opponent-aware:caution=0.25", "opponent-aware:caution=0")
    assert [move(agent, "KS 9S 3S", drawn="8H", fed="7H") for agent in agents] == ["3S", "8H", "8H"]


def test_random_picks_evenly_among_legal_moves():
    firsts = [record["turns"][0] for record in records_of(["random"] * 2, 2000) if record["turns"]]
    for action in ("stock", "take", "knock"):
        assert sum(turn["action"] == action for turn in firsts) / len(firsts) == pytest.approx(1 / 3, abs=0.02)


def test_swapping_every_part_makes_one_agent_another():
    swapped = make_agent("random:knocking=tips,collecting=suit,discarding=guard")
    assert swapped.identity == make_agent("tips").identity != make_agent("tips:floor=22").identity


def test_specs_as_people_type_them():
    assert make_agent(" Suit_Commit: Commit-Turn = 3 ,").identity == make_agent("suit-commit:commit_turn=3").identity
    assert with_parameters("tips:knock=25,floor=20", {"KNOCK": 22}) == "tips:knock=22,floor=20"
    assert with_parameters("threshold", {"by_turn": [20, 22]}) == "threshold:by_turn=20/22"


@pytest.mark.parametrize(
    ("agents", "message"),
    [
        (["treshold", "tips"], "unknown agent 'treshold'. Did you mean 'threshold'"),
        (["threshold:nock=25", "tips"], "unknown parameter 'nock'. Did you mean 'knock'"),
        (["threshold:knock=32", "tips"], "knock must be a whole number from 0 to 31"),
        (["threshold:25", "tips"], "write a parameter as key=value"),
        (["threshold:knock=1,knock=2", "tips"], "given twice"),
        (["threshold:by_turn=20/x", "tips"], "each number of by_turn"),
        (["tips"], "2 to 9 players, not 1"),
        (["tips"] * 10, "2 to 9 players, not 10"),
    ],
)
def test_a_bad_table_is_refused(agents, message):
    with pytest.raises(ScatlabError, match=message):
        Table.of(agents)
