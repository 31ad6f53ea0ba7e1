"""Builds a whole position from what a person says of it, and lists what had to be assumed.

The asker is seat 0. In the turns that are made up, nobody takes a discard unless the asker said so. That way no reason
can rest on a pick-up that never happened.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations, product
from typing import NamedTuple

from scatlab import values
from scatlab.errors import ScatlabError, at
from scatlab.game.cards import DECK, Card, parse_card, parse_cards, score, symbols
from scatlab.game.position import Position
from scatlab.game.public import Drawn, Turn
from scatlab.game.rules import MAX_SEATS, MIN_SEATS, Rules, RulesLike, parse_rules, read_lives, write_lives

USUAL_PLAYERS = 4
USUAL_KNOCK_TURN = 3
MAX_TURN = 23
_NEXT = 1  # the next player's seat
_PLACES = ("first", "second", "third", "4th", "5th", "6th", "7th", "8th")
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
    rules: RulesLike


def _as_list(lives: object) -> Sequence[object]:
    if lives is None:
        return []
    if isinstance(lives, str):
        return lives.replace(",", " ").split()
    return lives if isinstance(lives, list | tuple) else [lives]


def _read_lives(said: Situation, rules: Rules) -> tuple[list[int], list[str]]:
    """Every player's lives, and what was assumed about them."""
    lives = [read_lives(each, rules) for each in _as_list(said.lives)]
    if 0 in lives:
        raise ScatlabError("give the lives of only the players who are still in")
    assumed = []
    count = said.players
    if count is None:
        count = len(lives) if len(lives) > 1 else USUAL_PLAYERS
        assumed.append(f"{count} players are in")
    players = values.whole(count, "players", MIN_SEATS, MAX_SEATS)
    if len(lives) > players:
        raise ScatlabError(f"there are {players} players, but lives are given for {len(lives)}")
    if len(lives) < players:
        who = "everyone else" if lives else "everyone"
        full = write_lives(rules.total_lives, rules)
        assumed.append(f"{who} has {full} {'life' if full == 1 else 'lives'}")
    return lives + [rules.total_lives] * (players - len(lives)), assumed


def _earlier_seats(players: int, turn: int, place: int) -> list[int]:
    """Who has had each turn so far."""
    turns_so_far = (turn - 1) * players + (place - 1)
    return [step % players for step in range(-turns_so_far, 0)]


def _timing(said: Situation, rules: Rules, players: int, knocked: int, takes: int) -> tuple[int, int]:
    """The asker's turn and place: as given, or else the earliest that leave time for the knock and the takes."""
    turns: Sequence[int] = range(USUAL_KNOCK_TURN if knocked else 1, MAX_TURN + 1)
    if said.turn is not None:
        turns = [values.whole(said.turn, "turn", 1, MAX_TURN)]
    places: Sequence[int] = range(1, players + 1)
    if said.place is not None:
        places = [values.whole(said.place, "place", 1, players)]
    next_player_knocked = knocked == players - _NEXT
    first_turn_ends_hand = bool(knocked) and rules.first_knock == "shows"
    least_turns = knocked + first_turn_ends_hand
    for turn, place in product(turns, places):
        seats = _earlier_seats(players, turn, place)
        next_players_draws = seats.count(_NEXT) - next_player_knocked
        if least_turns <= len(seats) and takes <= next_players_draws:
            return turn, place
    events = ["someone has knocked"] if knocked else []
    if first_turn_ends_hand:
        events.append("the hand goes on, which with first_knock=shows rules out a knock on the very first turn")
    if takes:
        events.append("the next player has taken those cards")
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
        helps_next_player = any(card.suit == held.suit for held in taken)
        lap = (card.suit + card.rank) % 4  # each lap takes one card of every rank, in changing suits
        return helps, helps_next_player, card.value >= 10, lap, _FILLER_RANKS.index(card.rank)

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
    return f"you play {_PLACES[place - 1]} in each round"


class _Cards(NamedTuple):
    hand: list[Card]
    top: Card | None
    drawn: Card | None
    taken: list[Card]  # by the next player

    def named(self) -> list[Card]:
        return [card for card in (*self.hand, self.top, self.drawn, *self.taken) if card is not None]


def _read_cards(said: Situation, rules: Rules) -> _Cards:
    hand = parse_cards(said.hand)
    if len(hand) != 3:
        advice = ": give the card that you drew apart, as drawn" if len(hand) == 4 else ""
        raise ScatlabError(f"a hand holds 3 cards, not {len(hand)}{advice}")
    if said.top is None and said.drawn is None:
        raise ScatlabError("give the top discard (--top), or the card that you drew (--drawn)")
    top = None if said.top is None else parse_card(said.top)
    drawn = None if said.drawn is None else parse_card(said.drawn)
    taken = [] if said.next_took is None else parse_cards(said.next_took)
    if len(taken) > 3:
        raise ScatlabError(f"the next player holds 3 cards, so cannot hold {len(taken)} from the discards")
    _check_distinct(
        {
            "in the hand": hand,
            "the top discard": [top] if top else [],
            "held by the next player": taken,
            "the card drawn": [drawn] if drawn and drawn != top else [],
        }
    )
    if score(hand, rules.trips) == 31:
        raise ScatlabError(f"{symbols(hand)} holds 31, so there is no move to choose: show it, and the hand is over")
    return _Cards(hand, top, drawn, taken)


def _assumed_history(said: Situation, cards: _Cards, position: Position, with_takes: bool) -> Iterator[str]:
    turn = position.round + 1
    if said.turn is None:
        yield "this is your first turn" if turn == 1 else f"this is your turn number {turn}"
    if said.place is None:
        yield _order_in_words(len(position.turns) % position.players + 1, position.players)
    if said.knocked is True and position.players > 2:
        yield "the player just before you knocked"
    if position.knocker is None:
        yield "nobody has knocked"
    if with_takes and any(each.action == "stock" for each in position.turns):
        yield "nobody else has taken a discard" if cards.taken else "nobody has taken a discard"
    if cards.top is None:
        yield f"the discards are {symbols(position.pile)}"
    elif len(position.pile) > 1:
        yield f"the earlier discards are {symbols(position.pile[:-1])}"


def assume(said: Situation, *, with_takes: bool = True) -> tuple[Position, list[str]]:
    """The position, and a few words on each thing that was assumed.

    `with_takes` is false for a caller that does not rely on who took a discard in the made-up turns.
    """
    rules = parse_rules(said.rules)
    cards = _read_cards(said, rules)
    lives, assumed = _read_lives(said, rules)
    players = len(lives)
    seats_back = int(said.knocked) if isinstance(said.knocked, bool) else said.knocked
    knocked = values.whole(seats_back, "the knocker’s place before you", 0, players - 1)
    turn, place = _timing(said, rules, players, knocked, len(cards.taken))
    seats = _earlier_seats(players, turn, place)
    stock_draws = len(seats) - len(cards.taken) - bool(knocked)
    if stock_draws >= 51 - 3 * players:
        raise ScatlabError(f"the stock could have run out by turn {turn}, so only a whole position will do (--stream)")
    fillers = _fillers(cards.hand, cards.named(), cards.taken, rules)
    upcard, turns = _history(seats, knocked, cards.taken, cards.top or next(fillers), fillers)
    draw = None
    if cards.drawn:
        draw = Drawn("take" if cards.drawn == cards.top else "stock", cards.drawn)
    dealer = (players - place) % players
    with at("this cannot happen (you are seat 0, and the next player is seat 1)"):
        position = Position(rules, lives, dealer, upcard, turns, 0, cards.hand, draw)
    return position, [*assumed, *_assumed_history(said, cards, position, with_takes)]
