import pytest

from scatlab.errors import ScatlabError
from scatlab.game.records import referee_record, write_record
from scatlab.game.rules import HOUSE_RULES, Rules, parse_rules, write_lives
from tests.support.hands import idle_turns, played, record

HIGH = "KH 9H 8H"  # 27
MIDDLE = "QS 7S 3S"  # 20
ALSO_MIDDLE = "AC 9C 4D"  # 20
LOW = "6D 5H 2S"  # 6
IDLE = "stock 3C 3C"
IDLE_TOO = "stock 4C 4C"


def test_the_defaults():
    assert Rules().as_dict() == {
        "lives": 3,
        "bus": False,
        "trips": 30,
        "knock_penalty": 2,
        "knock_tie": "safe",
        "min_knock": 0,
        "first_round_knock": True,
        "pat": False,
        "throw_back": "stock",
        "empty_stock": "reshuffle",
        "turn_limit": 200,
        "tie_break": "none",
        "thirty_one": "others",
        "first_knock": "plays",
    }
    assert list(HOUSE_RULES) == list(Rules().as_dict())


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("lives", value) for value in (0, 21, 2.5, True, "many")],
        *[("knock_penalty", value) for value in (0, 4)],
        *[("min_knock", value) for value in (-1, 31)],
        *[("turn_limit", value) for value in (19, 1001, "nan")],
        *[(name, "maybe") for name in HOUSE_RULES],
        ("trips", 31),
    ],
)
def test_a_value_out_of_range_is_refused_by_name(name, value):
    with pytest.raises(ScatlabError, match=name):
        parse_rules({name: value})


def test_rules_as_people_type_them():
    typed = {"BUS": "Yes", "Knock-Tie": " SHARES", "trips": "None", "turn_limit": "1e3"}
    assert parse_rules(typed) == Rules(bus=True, knock_tie="shares", trips=None, turn_limit=1000)
    with pytest.raises(ScatlabError, match="Did you mean 'knock_penalty'"):
        parse_rules({"knock_penalti": 1})


def test_lives():
    more = {**record([HIGH, LOW], "knock", IDLE), "lives": [20, 4]}
    assert referee_record({**more, "rules": {"lives": 20}}).result().lives_after == [20, 3]
    with pytest.raises(ScatlabError, match="the house rule lives is 3"):
        referee_record(more)


@pytest.mark.parametrize(
    ("knocker", "lives", "after"), [(HIGH, 2, 1), (HIGH, 1, "bus"), (HIGH, "bus", 0), (LOW, 2, "bus"), (LOW, 1, 0)]
)
def test_the_bus_is_one_more_life(knocker, lives, after):
    hands = [knocker, LOW if knocker == HIGH else HIGH]
    hand = played(hands, "knock", IDLE, lives=[lives, lives], bus=True)
    assert write_lives(hand.result().lives_after[hands.index(LOW)], hand.rules) == after
    assert write_record(hand)["lives"] == [lives, lives]


def test_nobody_is_on_the_bus_unless_the_rule_is_on():
    with pytest.raises(ScatlabError, match="the house rule bus is off"):
        played([HIGH, LOW], "knock", IDLE, lives=[1, "bus"])


@pytest.mark.parametrize(("trips", "points", "lost"), [(30, 30, [0, 1]), (30.5, 30.5, [2, 0]), ("none", 5, [0, 1])])
def test_trips(trips, points, lost):
    result = played(["KH QH JH", "5C 5D 5S"], "knock", IDLE, trips=trips).result()
    assert (result.scores, result.lost) == ([30, points], lost)


@pytest.mark.parametrize("penalty", [1, 2, 3])
def test_knock_penalty(penalty):
    assert played([LOW, HIGH], "knock", IDLE, knock_penalty=penalty).result().lost == [penalty, 0]


@pytest.mark.parametrize(("tie", "lost"), [("safe", [0, 1, 0]), ("shares", [1, 1, 0]), ("loses", [3, 0, 0])])
def test_knock_tie(tie, lost):
    hand = played([MIDDLE, ALSO_MIDDLE, HIGH], "knock", IDLE, IDLE_TOO, knock_tie=tie, knock_penalty=3)
    assert hand.result().lost == lost


@pytest.mark.parametrize(("lives", "lost"), [([1, 1], [0, 0]), ([1, 2], [1, 1])])
def test_nobody_loses_if_all_would_be_out(lives, lost):
    assert played([MIDDLE, ALSO_MIDDLE], "knock", IDLE, lives=lives, knock_tie="shares").result().lost == lost


def test_min_knock():
    assert played([MIDDLE, LOW], "knock", IDLE, min_knock=20).knocker == 0
    with pytest.raises(ScatlabError, match="at least 21, and this hand scores 20"):
        played([MIDDLE, LOW], "knock", IDLE, min_knock=21)


def test_first_round_knock():
    assert played([HIGH, LOW], IDLE, IDLE_TOO, "knock", "stock 5C 5C", first_round_knock=False).knocker == 0
    with pytest.raises(ScatlabError, match=r"turn 2: .* no knock on a player's first turn"):
        played([HIGH, LOW], IDLE, "knock", IDLE_TOO, first_round_knock=False)


def test_pat():
    assert played([MIDDLE, HIGH], "knock", "pat", pat=True).result().lost == [2, 0]
    with pytest.raises(ScatlabError, match="only after a knock"):
        played([MIDDLE, HIGH], "pat", pat=True)


@pytest.mark.parametrize("turn", [IDLE, "take 2D 2D"])
@pytest.mark.parametrize(("rule", "allowed"), [("stock", ["stock"]), ("any", ["stock", "take"]), ("none", [])])
def test_throw_back(rule, allowed, turn):
    if turn.split()[0] in allowed:
        assert played([HIGH, LOW], "knock", turn, throw_back=rule).result().scores == [27, 6]
    else:
        with pytest.raises(ScatlabError, match=r"turn 2: .*just"):
            played([HIGH, LOW], "knock", turn, throw_back=rule)


def test_empty_stock_shows_hands_then_and_there():
    hands = [LOW, MIDDLE, HIGH]
    turns = idle_turns(hands, 42)
    hand = played(hands, *turns, empty_stock="showdown")
    assert (hand.ending, hand.result().lost) == ("empty_stock", [1, 0, 0])
    cut_short = played(hands, *turns[:-1], "knock", turns[-1], dealer=0, empty_stock="showdown")
    assert (cut_short.ending, cut_short.result().lost) == ("empty_stock", [2, 0, 0])


def test_turn_limit():
    assert played([HIGH, LOW], *idle_turns([HIGH, LOW], 20), turn_limit=20).ending == "turn_limit"


@pytest.mark.parametrize(
    ("hands", "rules", "lost"),
    [
        ([HIGH, MIDDLE, ALSO_MIDDLE], {}, [0, 1, 0]),  # the ace beats the queen
        ([HIGH, "QS 7S 3S", "JC TC 4D"], {}, [0, 0, 1]),  # a queen beats a jack, though both are worth 10
        ([HIGH, "QS 7S 3S", "QC 6C 4C"], {}, [0, 0, 1]),  # the second cards decide
        ([HIGH, "QS 7S 3H", "QC 7C 4D"], {}, [0, 1, 0]),  # so may a card that does not score
        ([HIGH, "QS 7S 3S", "QD 7D 3D"], {}, [0, 1, 1]),  # suits never do
        ([MIDDLE, ALSO_MIDDLE, HIGH], {}, [2, 0, 0]),  # a knocker who loses the tie is lowest alone
        ([ALSO_MIDDLE, MIDDLE, HIGH], {"knock_tie": "loses"}, [0, 1, 0]),  # one who wins it is not tied
        ([MIDDLE, "QD 7D 3D", ALSO_MIDDLE], {}, [0, 1, 0]),  # a tie that remains goes by knock_tie
        ([MIDDLE, "QD 7D 3D", ALSO_MIDDLE], {"knock_tie": "loses"}, [2, 0, 0]),
    ],
)
def test_tie_break(hands, rules, lost):
    hand = played(hands, "knock", "stock 5C 5C", "stock 2C 2C", tie_break="high_card", **rules)
    assert hand.result().lost == lost


@pytest.mark.parametrize(("other", "lost"), [(ALSO_MIDDLE, [1, 0]), ("QD 7D 3D", [0, 0])])
def test_tie_break_when_all_tie_with_no_knock(other, lost):
    hands = [MIDDLE, other]
    assert played(hands, *idle_turns(hands, 20), turn_limit=20, tie_break="high_card").result().lost == lost


@pytest.mark.parametrize(
    ("knocker", "rules", "lost"),
    [
        (HIGH, {"thirty_one": "others"}, [1, 0, 1]),
        (HIGH, {"thirty_one": "knocker_pays", "knock_penalty": 3}, [3, 0, 1]),
        (HIGH, {"thirty_one": "lowest"}, [0, 0, 1]),
        (LOW, {"thirty_one": "lowest"}, [1, 0, 0]),  # one life, though it knocked
        (ALSO_MIDDLE, {"thirty_one": "lowest"}, [1, 0, 1]),  # and a tie does not spare it
        (ALSO_MIDDLE, {"thirty_one": "lowest", "tie_break": "high_card"}, [0, 0, 1]),
        (ALSO_MIDDLE, {"thirty_one": "others", "tie_break": "high_card"}, [1, 0, 1]),
    ],
)
def test_thirty_one_after_a_knock(knocker, rules, lost):
    assert played([knocker, "AD KD 2C", MIDDLE], "knock", "stock QD 2C", **rules).result().lost == lost


@pytest.mark.parametrize(("rule", "lost"), [("knocker_pays", [0, 1, 1]), ("lowest", [0, 0, 1])])
def test_thirty_one_on_the_deal(rule, lost):
    assert played(["AD KD QD", HIGH, LOW], thirty_one=rule).result().lost == lost
    assert played(["AD KD QD", "AS KS QS"], thirty_one=rule).result().lost == [0, 0]


def test_first_knock():
    hands = [MIDDLE, HIGH, LOW]
    hand = played(hands, "knock", first_knock="shows")
    assert (hand.ending, hand.result().lost) == ("knock", [0, 0, 1])
    assert "nobody else gets one" in hand.after_knock
    with pytest.raises(ScatlabError, match="turn 2: the hand is already over"):
        played(hands, "knock", IDLE, first_knock="shows")


def test_a_knock_later_in_the_first_round_leaves_the_others_their_turn():
    hand = played([MIDDLE, HIGH], IDLE, "knock", IDLE_TOO, first_knock="shows")
    assert hand.after_knock == "The other player gets one last turn."
