"""A strategy card in words: tips for players, with every number taken from the card."""

from collections.abc import Mapping
from typing import Any

from scatlab.agents.builtin.card import checked_card
from scatlab.agents.builtin.knock_table import KNOCK_TURNS
from scatlab.agents.builtin.knocking.card import table_score
from scatlab.game.rules import DEFAULT_RULES, MAX_SEATS, MIN_SEATS, Rules

Card = Mapping[str, Any]
_USUAL_KNOCK = 27  # players are usually told that "27 or more is a solid knock"
_SHARES = {0.25: "a quarter", 0.33: "a third", 0.5: "half", 0.67: "two thirds", 0.75: "three quarters", 1: "all"}
_TURNS = ("first", "second", "third", "fourth", "fifth", "sixth")


def share_in_words(share: float) -> str:
    return _SHARES.get(share, f"{share:.0%}")


def knock_shifts(card: Card) -> list[tuple[int, str]]:
    """What to add to the knock table, and when. Shifts of nothing are left out."""
    shifts = [
        (card["mixed_suits"], "your cards are not all of one suit"),
        (card["good_top"], "the top discard would raise your score"),
        (card["wanted_top"], "the next player is collecting the top discard’s suit"),
        (-card["last_life"], "one more loss would put you out"),
    ]
    return [(points, when) for points, when in shifts if points]


def chasing(card: Card) -> str:
    """When to play on for 31 whatever the score; empty if never."""
    players = card["chase_from"]
    if players > MAX_SEATS:
        return ""
    crowd = f" while {players} or more players are in" if players > MIN_SEATS else ""
    return f"Never knock with an ace and a ten-card of one suit{crowd}: play for 31."


def count_extras(card: Card, rules: Rules) -> list[str]:
    """What a hand's count adds to its score."""
    extras = []
    if card["loose"]:
        extras.append(f"{share_in_words(card['loose'])} of the points in other suits")
    if card["pair"] and rules.trips:
        extras.append(f"{card['pair']} for a pair")
    return extras


def _listed(items: list[str]) -> str:
    *earlier, last = items
    return f"{', '.join(earlier)}, and {last}" if earlier else last


def _collecting(card: Card, rules: Rules) -> str:
    if not (extras := count_extras(card, rules)):
        return "Don’t tie yourself to a suit: keep whichever three cards score most."
    return (
        f"Don’t tie yourself to a suit early. Count your score plus {' and '.join(extras)}, and keep the three cards "
        "that count most. Once someone knocks, only the score counts."
    )


def _taking(card: Card) -> str:
    if card["min_gain"] == 1 or card["reach"] == 0:
        return "Take the top discard whenever it improves your hand."
    return (
        f"Pass up small gains. Take the top discard only if it adds {card['min_gain']} or more, or if it helps and "
        f"gives you a score of at least {card['reach']}."
    )


def _knocking(card: Card, rules: Rules) -> str:
    def least(players: int, turn: int) -> int:
        return max(rules.min_knock, table_score(card, players, turn))

    first = 1 if rules.first_round_knock else 2
    early = least(4, first)
    late = least(4, KNOCK_TURNS)
    opening = f"Don’t wait for {_USUAL_KNOCK}. " if early < _USUAL_KNOCK else ""
    if early == late:
        tip = f"{opening}With four players, knock with {early} on any turn."
    else:
        settled = next(turn for turn in range(KNOCK_TURNS, first, -1) if least(4, turn - 1) != late)
        when = f"your {_TURNS[settled - 1]}" if settled <= len(_TURNS) else f"turn {settled}"
        tip = f"{opening}With four players, knock with {early} on your {_TURNS[first - 1]} turn, "
        if late > early:
            tip += f"rising to {late} from {when} on: the others are improving too."
        else:
            tip += f"falling to {late} from {when} on."
    others = [
        f"at {least(players, first)} with {name} players"
        for players, name in ((MIN_SEATS, "two"), (MAX_SEATS, "nine"))
        if least(players, first) != early
    ]
    return f"{tip} Start {_listed(others)}." if others else tip


def _shifting(card: Card) -> str:
    shifts = [f"{abs(points)} {'more' if points > 0 else 'less'} if {when}" for points, when in knock_shifts(card)]
    return f"Adjust that score for knocking: {_listed(shifts)}. Never wait for over 30." if shifts else ""


def _guarding(card: Card) -> str:
    if not card["caution"]:
        return "Don’t give up points to keep a card from the next player."
    return (
        "Watch what the next player picks up. Throwing them any card of that suit costs you "
        f"{share_in_words(card['caution'])} of its value, so give up about {round(10 * card['caution'])} "
        "of your own points to hold back a ten-card."
    )


def corrected_tips(card: Card, rules: Rules = DEFAULT_RULES) -> list[str]:
    """Tips to put in place of the usual advice, as plain text."""
    card = checked_card(card)
    knocking = [_knocking(card, rules), _shifting(card), chasing(card)]
    tips = [_collecting(card, rules), _taking(card), *knocking, _guarding(card)]
    return [tip for tip in tips if tip]
