"""The part of a hand that everyone at the table can see, and the rules that need nothing more."""

from collections.abc import Sequence
from typing import NamedTuple

from scatlab.errors import ScatlabError
from scatlab.game.cards import Card
from scatlab.game.rules import Rules, check_seats

# The engine numbers the actions in this order.
ACTIONS = ("stock", "take", "knock", "pat")
DRAWS = ("stock", "take")


class Turn(NamedTuple):
    seat: int
    action: str
    card: Card | None = None
    throw: Card | None = None


class Drawn(NamedTuple):
    action: str
    card: Card


def next_seat(seat: int, lives: Sequence[int]) -> int:
    """The first seat still in to the left."""
    seat = (seat + 1) % len(lives)
    while not lives[seat]:
        seat = (seat + 1) % len(lives)
    return seat


def refuse(reason: str | None) -> None:
    if reason:
        raise ScatlabError(reason)


class PublicHand:
    """Whose turn it is, the discard pile, who has knocked and what each seat was seen to take.

    `lives` count the bus as a life. A `why_not` method gives the reason that a move is illegal, or None.
    """

    def __init__(self, rules: Rules, lives: Sequence[int], dealer: int, upcard: Card) -> None:
        check_seats(len(lives))
        self.players = len(lives) - lives.count(0)
        if self.players < 2:
            raise ScatlabError("a hand needs at least two seats with lives left")
        if not 0 <= dealer < len(lives) or not lives[dealer]:
            raise ScatlabError(f"the dealer must be a seat that is still in, not seat {dealer}")
        self.rules = rules
        self.lives = tuple(lives)
        self.dealer = dealer
        self.upcard = upcard
        self.seat = next_seat(dealer, lives)
        self.turns: list[Turn] = []
        self.pile = [upcard]
        self.known: list[list[Card]] = [[] for _ in lives]
        self.stock_size = 51 - 3 * self.players
        self.reshuffled: list[Card] = []  # the cards of the latest rebuilt stock
        self.knocker: int | None = None
        self.ending: str | None = None  # "knock", "thirty_one", "turn_limit" or "empty_stock"

    @property
    def round(self) -> int:
        """How many turns the seat to move has had."""
        return len(self.turns) // self.players

    @property
    def knock_shows_at_once(self) -> bool:
        """Whether this hand's knock or, if nobody has knocked, a knock made now, leaves the others no last turn."""
        return self.rules.first_knock == "shows" and (not self.turns or self.turns[0].action == "knock")

    @property
    def after_knock(self) -> str:
        """A sentence that says what follows this hand's knock or, if nobody has knocked, a knock made now."""
        if self.knock_shows_at_once:
            return "It is the very first turn, so nobody else gets one."
        return f"{'The other player' if self.players == 2 else 'Everyone else'} gets one last turn."

    def why_not_action(self, action: str, score: float | None) -> str | None:
        """`score` is that of the seat to move, if it is known."""
        if self.ending:
            return "the hand is over"
        if action == "knock":
            if self.knocker is not None:
                return "someone has already knocked, and there is only one knock a hand"
            if not self.rules.first_round_knock and self.round == 0:
                return "the house rules allow no knock on a player's first turn"
            if score is not None and score < self.rules.min_knock:
                return f"a knock needs a score of at least {self.rules.min_knock}, and this hand scores {score:g}"
        if action == "pat":
            if not self.rules.pat:
                return "standing pat needs the house rule pat"
            if self.knocker is None:
                return "a player may stand pat only after a knock"
        return None

    def why_not_throw_back(self, action: str) -> str | None:
        if self.rules.throw_back == "none":
            return "the house rules forbid throwing the card just drawn"
        if self.rules.throw_back == "stock" and action == "take":
            return "the card just taken from the discard pile cannot be thrown back"
        return None

    def why_not_take(self, card: Card | None) -> str | None:
        if card is not None and card != self.pile[-1]:
            return f"the top discard is {self.pile[-1].symbol}, not {card.symbol}"
        return None

    def why_not_seat(self, seat: int) -> str | None:
        if self.ending:
            return "the hand is already over"
        return None if seat == self.seat else f"it is seat {self.seat}'s turn, not seat {seat}'s"

    def note(self, turn: Turn, thirty_one: bool = False) -> None:
        """Adds a turn that was found legal, and moves on."""
        seat, action, _, throw = turn
        known = self.known[seat]
        if action == "stock":
            self.stock_size -= 1
        elif action == "take":
            known.append(self.pile.pop())
        elif action == "knock":
            self.knocker = seat
        if throw is not None:
            self.pile.append(throw)
            if throw in known:
                known.remove(throw)
        self.turns.append(turn)
        self.seat = next_seat(seat, self.lives)
        if thirty_one:
            self.ending = "thirty_one"
        elif self.seat == self.knocker or (action == "knock" and self.knock_shows_at_once):
            self.ending = "knock"
        elif self.stock_size == 0 and self.rules.empty_stock == "showdown":
            self.ending = "empty_stock"
        elif self.knocker is None and len(self.turns) == self.rules.turn_limit:
            self.ending = "turn_limit"
        elif self.stock_size == 0:
            self.reshuffled = self.pile[:-1]
            self.pile = self.pile[-1:]
            self.stock_size = len(self.reshuffled)
