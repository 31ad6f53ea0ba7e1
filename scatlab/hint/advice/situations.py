"""Builds a whole position from what a person says of it, and lists what had to be assumed.

The asker is seat 0. In the turns made up, nobody takes a discard unless told to, so no reason can rest on a pick-up
that never happened.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations, product
from typing import NamedTuple

from scatlab import values
from scatlab.errors import ScatlabError, at
from scatlab.game.cards import DECK, Card, parse_card, parse_cards, score, symbols
from scatlab.game.position import Position
from scatlab.game.public import Drawn, Turn
from scatlab.game.rules import MAX_SEATS, MIN_SEATS, Rules, parse_rules, read_lives, write_lives

USUAL_PLAYERS = 4
USUAL_KNOCK_TURN = 3
MAX_TURN = 23
_NEXT = 1
# Ranks in the order in which they are made up as discards: low and middling ones mixed, as people throw them.
_FILLER_RANKS = (3, 1, 5, 0, 4, 2, 6, 7, 8, 9, 10, 11, 12)


class Situation(NamedTuple):
    """What was said, as it was typed. `Hint.ask` explains the fields."""

    hand: object
    top: object
    drawn: object
    players: object
    turn: object
    place: object
    lives: object
    knocked: object
    next_took: object
    rules: object


def _read_lives(said: Situation, rules: Rules) -> tuple[list[int], list[str]]:
    given = said.lives
    written = given.replace(",", " ").split() if isinstance(given, str) else [] if given is None else given
    lives = [read_lives(each, rules) for each in (written if isinstance(written, list | tuple) else [written])]
    if 0 in lives:
        raise ScatlabError("give the lives of only the players who are still in")
    count = said.players if said.players is not None else len(lives) if len(lives) > 1 else USUAL_PLAYERS
    players = values.whole(count, "players", MIN_SEATS, MAX_SEATS)
    if len(lives) > players:
        raise ScatlabError(f"there are {players} players, but lives are given for {len(lives)}")
    assumed = [f"{players} players are in"] if said.players is None else []
    if len(lives) < players:
        full = write_lives(rules.total_lives, rules)
        assumed.append(f"everyone{' else' if lives else ''} has {full} {'life' if full == 1 else 'lives'}")
    return lives + [rules.total_lives] * (players - len(lives)), assumed


def _earlier_seats(players: int, turn: int, place: int) -> list[int]:
    """Who has had each turn so far."""
    return [step % players for step in range(-(turn - 1) * players - (place - 1), 0)]


def _timing(said: Situation, players: int, knocked: int, takes: int) -> tuple[int, int]:
    """The asker's turn and place in the order of play: as given, or else the first that leave room for the story."""
    turns = range(USUAL_KNOCK_TURN if knocked else 1, MAX_TURN + 1)
    turns_given = turns if said.turn is None else [values.whole(said.turn, "turn", 1, MAX_TURN)]
    places = range(1, players + 1) if said.place is None else [values.whole(said.place, "place", 1, players)]
    for turn, place in product(turns_given, places):
        seats = _earlier_seats(players, turn, place)
        if knocked <= len(seats) and takes <= seats.count(_NEXT) - (knocked == players - _NEXT):
            return turn, place
    events = ["someone has knocked"] * bool(knocked) + ["the next player has taken those cards"] * bool(takes)
    raise ScatlabError(f"it is too early in the hand for this to be true: {' and '.join(events)}. Give a later turn")


def _check_distinct(named: dict[str, Sequence[Card]]) -> None:
    places = [(card, place) for place, cards in named.items() for card in cards]
    for (card, place), (other, other_place) in combinations(places, 2):
        if card == other:
            where = f"is {place} twice" if place == other_place else f"cannot be both {place} and {other_place}"
            raise ScatlabError(f"{card.symbol} ({card}) {where}")


def _fillers(hand: Sequence[Card], used: Sequence[Card], taken: Sequence[Card], rules: Rules) -> Iterator[Card]:
    """Cards to make up as discards, with the telling ones last: those that would help the hand or the next player."""
    points = score(hand, rules.trips)

    def order(card: Card) -> tuple[bool, bool, bool, int, int]:
        helps = any(score((*pair, card), rules.trips) > points for pair in combinations(hand, 2))
        lap = (card.suit + card.rank) % 4
        return (
            helps,
            any(card.suit == held.suit for held in taken),
            card.value >= 10,
            lap,
            _FILLER_RANKS.index(card.rank),
        )

    return iter(sorted((card for card in DECK if card not in used), key=order))


def _history(
    seats: Sequence[int], knocked: int, taken: Sequence[Card], top: Card, fillers: Iterator[Card]
) -> tuple[Card, list[Turn]]:
    """The upcard and the turns, built backwards from the top discard."""
    turns = []
    waiting = list(taken)
    for ago, seat in enumerate(reversed(seats), 1):
        if ago == knocked:
            turns.append(Turn(seat, "knock"))
        elif seat == _NEXT and waiting:
            turns.append(Turn(seat, "take", waiting[-1], top))
            top = waiting.pop()
        else:
            turns.append(Turn(seat, "stock", None, top))
            top = next(fillers)
    return top, turns[::-1]


def _order_in_words(place: int, players: int) -> str:
    if place == players:
        return "you dealt, so you play last in each round"
    return f"you play {('first', 'second', 'third', *(f'{n}th' for n in range(4, 9)))[place - 1]} in each round"


def assume(said: Situation) -> tuple[Position, list[str]]:
    rules = parse_rules(said.rules)
    hand = parse_cards(said.hand)
    if len(hand) != 3:
        advice = ": give the card that you drew apart, as drawn" if len(hand) == 4 else ""
        raise ScatlabError(f"a hand holds 3 cards, not {len(hand)}{advice}")
    if said.top is None and said.drawn is None:
        raise ScatlabError("give the top discard (--top), or the card that you drew (--drawn)")
    top, drawn = ([] if card is None else [parse_card(card)] for card in (said.top, said.drawn))
    taken = [] if said.next_took is None else parse_cards(said.next_took)
    if len(taken) > 3:
        raise ScatlabError(f"the next player holds 3 cards, so cannot hold {len(taken)} from the discards")
    named = {"in the hand": hand, "the top discard": top, "held by the next player": taken}
    _check_distinct(named | ({} if drawn == top else {"the card drawn": drawn}))
    if score(hand, rules.trips) == 31:
        raise ScatlabError(f"{symbols(hand)} holds 31, so there is no move to choose: show it, and the hand is over")
    lives, assumed = _read_lives(said, rules)
    players = len(lives)
    ago = int(said.knocked) if isinstance(said.knocked, bool) else said.knocked
    knocked = values.whole(ago, "the knocker’s place before you", 0, players - 1)
    turn, place = _timing(said, players, knocked, len(taken))
    seats = _earlier_seats(players, turn, place)
    if len(seats) - len(taken) - bool(knocked) >= 51 - 3 * players:
        raise ScatlabError(f"the stock could have run out by turn {turn}, so only a whole position will do (--stream)")
    fillers = _fillers(hand, [*hand, *top, *drawn, *taken], taken, rules)
    upcard, turns = _history(seats, knocked, taken, top[0] if top else next(fillers), fillers)
    draw = Drawn("take" if drawn == top else "stock", drawn[0]) if drawn else None
    with at("this cannot happen (you are seat 0, and the next player is seat 1)"):
        position = Position(rules, lives, (players - place) % players, upcard, turns, 0, hand, draw)

    made_up = position.pile[:-1] if top else position.pile
    assumptions = {
        f"this is your {'first turn' if turn == 1 else f'turn number {turn}'}": said.turn is None,
        _order_in_words(place, players): said.place is None,
        "the player just before you knocked": said.knocked is True and players > 2,
        "nobody has knocked": not knocked,
        f"nobody{' else' if taken else ''} has taken a discard": len(seats) > bool(knocked) + len(taken),
        f"the {'earlier ' if top else ''}discards are {symbols(made_up)}": bool(made_up),
    }
    return position, assumed + [words for words, made in assumptions.items() if made]
