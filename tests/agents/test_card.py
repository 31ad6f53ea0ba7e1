import json
from collections import Counter
from dataclasses import replace
from itertools import combinations
from math import floor

import pytest

from scatlab.agents.builtin.card import STARTING_CARD, card_agent, checked_card
from scatlab.errors import ScatlabError
from scatlab.game.rules import Rules
from scatlab.hint.net.model import load_model
from scatlab.registry import make_agent
from tests.support.playing import tally_of

ODD_CARD = {
    "first_turn": [26, 22, 28],
    "later_turns": [3, 1, 9],
    "last_life": 15,
    "mixed_suits": 1,
    "good_top": 2,
    "wanted_top": 15,
    "chase_from": 2,
    "loose": 1.0,
    "pair": 10,
    "min_gain": 7,
    "reach": 26,
    "caution": 0.75,
}


def reader_of(card, trips):
    """The card's slow twin: a player who follows the printed page."""
    share = 1 / 3 if card["loose"] == 0.33 else card["loose"]

    def count(view, cards, score):
        if score >= 30 or view.knocker is not None:
            return score
        loose = floor(2 * share * (sum(each.value for each in cards) - score) + 0.5) / 2
        paired = trips and max(Counter(each.rank for each in cards).values()) > 1
        return min(29.5, score + loose + paired * card["pair"])

    def collected(view, suit):
        return [each.value for each in view.known[view.next_seat] if each.suit == suit]

    def worth(view, cards, thrown):
        score = view.score_without(thrown)
        theirs = collected(view, thrown.suit)
        gift = max(0, thrown.value - min(theirs)) if len(theirs) == 3 else thrown.value * bool(theirs)
        harmless = score == 31 or view.knocker == view.next_seat
        cost = 0 if harmless else floor(2 * gift * round(16 * card["caution"]) / 16) / 2
        return count(view, [each for each in cards if each != thrown], score) - cost

    def least_to_knock(view, best_swap):
        first = card["first_turn"]
        rises = [0, *card["later_turns"]]
        least = min(30, first[: view.players - 1][-1] + rises[: view.turn][-1])
        least += card["mixed_suits"] * (len({each.suit for each in view.hand}) > 1)
        least += card["good_top"] * (best_swap > view.score) + card["wanted_top"] * bool(collected(view, view.top.suit))
        chases = any(a.suit == b.suit and a.value + b.value == 21 for a, b in combinations(view.hand, 2))
        if best_swap == 31 or (chases and view.players >= card["chase_from"]):
            return 31
        return min(30, least - card["last_life"] * (view.lives[view.seat] == 1))

    def move(view):
        if view.drawn is not None:
            return max(sorted(view.throws), key=lambda thrown: worth(view, [*view.hand, view.drawn], thrown))
        best_swap = max(map(view.score_without, view.hand))
        if "knock" in view.actions and view.score >= least_to_knock(view, best_swap):
            return "knock"
        best = max(worth(view, [*view.hand, view.top], thrown) for thrown in view.hand)
        gain = best - count(view, view.hand, view.score)
        return "take" if gain >= card["min_gain"] or (gain > 0 and best_swap >= card["reach"]) else "stock"

    return move


@pytest.mark.parametrize("card", [STARTING_CARD, ODD_CARD, STARTING_CARD | {"caution": 0}])
@pytest.mark.parametrize(
    ("seats", "rules"),
    [(2, {"bus": True, "trips": 30.5}), (4, {}), (5, {"trips": "none", "min_knock": 24, "lives": 1})],
)
def test_the_agent_plays_as_its_page_reads(card, seats, rules):
    others = ["threshold:knock=28"] * (seats - 1)
    compiled = tally_of([card_agent(card), *others], 150, rules=rules)
    assert compiled == tally_of([reader_of(card, rules.get("trips") != "none"), *others], 150, rules=rules)


@pytest.mark.parametrize("card", [card_agent(STARTING_CARD), "card"], ids=["starting", "shipped"])
def test_it_wins_a_third_of_its_games_against_three_threshold_players(card):
    tally = tally_of([card, *["threshold:knock=25"] * 3], 20_000, seed=2024)
    assert tally.wins[0] / tally.games > 0.34


@pytest.mark.parametrize("field", ["tips", "opponent-aware"])
@pytest.mark.parametrize("seats", [2, 3, 6, 9])
def test_it_is_well_above_par_at_any_table(field, seats):
    tally = tally_of(["card", *[field] * (seats - 1)], 6_000)
    assert tally.wins[0] / tally.games > 1.15 / seats


def test_its_parts_combine_with_the_others():
    plain = "collecting=greedy,min_gain=1,reach=31,discarding=best"
    flat = "first_turn=24,later_turns=0,last_life=0,mixed_suits=0,good_top=0,wanted_top=0,chase_from=10"
    pairs = [
        (f"card:knocking=threshold,knock=24,{plain}", "threshold:knock=24"),
        (f"tips:knocking=card,{flat},collecting=random", f"card:{flat},collecting=random,discarding=guard"),
    ]
    for specs in pairs:
        first, second = (tally_of([spec, "tips", "tips"], 500) for spec in specs)
        assert first == second


def test_a_parameter_overrides_the_card():
    changed = load_model().card | {"caution": 0, "first_turn": [25, 24]}
    careless = make_agent("card:caution=0,first_turn=25/24")
    assert careless.identity == card_agent(changed).identity != make_agent("card").identity


def test_it_plays_the_card_of_the_model_named_and_says_when_the_rules_differ(tmp_path):
    replace(load_model(), card=ODD_CARD, rules=Rules(knock_penalty=1)).save(tmp_path / "odd.json")
    own = make_agent(f"card:model={tmp_path / 'odd.json'},pair=3")
    assert own.identity == card_agent(ODD_CARD | {"pair": 3}).identity
    assert make_agent("card").identity == card_agent(load_model().card).identity
    assert own.caveat(Rules(knock_penalty=1, bus=True)) is None
    assert "tuned for knock_penalty=1" in own.caveat(Rules())


@pytest.mark.parametrize(("spec", "message"), [("modle=a", "Did you mean 'model'"), ("model=absent.json", "absent")])
def test_a_mistaken_model_is_a_clear_error(spec, message):
    with pytest.raises(ScatlabError, match=message):
        make_agent(f"card:{spec}")


def test_a_card_survives_json():
    assert checked_card(json.loads(json.dumps(STARTING_CARD))) == STARTING_CARD


@pytest.mark.parametrize(
    ("card", "message"),
    [
        ([1, 2], "must map parameters"),
        (None, "must map parameters"),
        ({name: STARTING_CARD[name] for name in STARTING_CARD if name != "reach"}, "lacks reach"),
        (STARTING_CARD | {"cation": 1}, "Did you mean 'caution'"),
        (STARTING_CARD | {"knocking": "random"}, "unknown parameter 'knocking'"),
        (STARTING_CARD | {"first_turn": []}, "first_turn takes 1 to 8"),
        (STARTING_CARD | {"later_turns": [1, None]}, "later_turns must be a whole number"),
        (STARTING_CARD | {"loose": float("nan")}, "loose must be a number from 0 to 1"),
        (STARTING_CARD | {"last_life": 300}, "last_life must be a whole number from 0 to 15"),
    ],
)
def test_a_damaged_card_is_refused(card, message):
    with pytest.raises(ScatlabError, match=f"strategy card: .*{message}"):
        card_agent(card)
