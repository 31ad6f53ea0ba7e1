"""The referee: one hand with every card known. Short and plain, so that the fast engine can be checked against it."""

from collections.abc import Sequence

from scatlab.errors import ScatlabError
from scatlab.game.cards import BY_NAME, DECK, UNSEEN, Card, score
from scatlab.game.position import Position
from scatlab.game.public import DRAWS, Drawn, PublicHand, Turn, refuse
from scatlab.game.rules import Rules
from scatlab.game.showdown import Result, settle

__all__ = ["Hand", "Result"]

_EVERY_CARD = frozenset(DECK)
_FIRST_TEN = BY_NAME["TC"]  # no lower card is part of a 31


class Hand(PublicHand):
    """A hand in play. A turn is `act`, and then `throw` if the action drew a card; `play` does both."""

    hidden_seats: frozenset[int] = frozenset()  # those whose cards a log does not show

    def __init__(
        self, rules: Rules, lives: Sequence[int], dealer: int, hands: Sequence[Sequence[Card] | None], upcard: Card
    ) -> None:
        super().__init__(rules, lives, dealer, upcard)
        if len(hands) != len(lives):
            raise ScatlabError(f"there are {len(lives)} seats in lives but {len(hands)} in hands")
        self.dealt = [tuple(cards or ()) for cards in hands]
        self.hands = [list(cards) for cards in self.dealt]
        self.stock = set(_EVERY_CARD)
        self.stock.remove(upcard)
        self.drawn: Drawn | None = None
        for seat, cards in enumerate(self.hands):
            if cards and not lives[seat]:
                raise ScatlabError(f"seat {seat} is out but holds cards")
            if lives[seat] and len(cards) != 3:
                raise ScatlabError(f"seat {seat} must be dealt 3 cards, not {len(cards)}")
            for card in cards:
                if card not in self.stock and card is not UNSEEN:
                    raise ScatlabError(f"{card.symbol} ({card}) is dealt twice")
                self.stock.discard(card)
            if cards and self.score(seat) == 31:
                self.ending = "thirty_one"

    def score(self, seat: int) -> float:
        return score(self.hands[seat], self.rules.trips)

    def why_not(self, action: str) -> str | None:
        if self.drawn:
            return "a card has been drawn, so one must be thrown"
        return self.why_not_action(action, self.score(self.seat))

    def why_not_throw(self, card: Card) -> str | None:
        if not self.drawn:
            return "the hand is over" if self.ending else "a card must be drawn before one is thrown"
        if card == self.drawn.card:
            return self.why_not_throw_back(self.drawn.action)
        return None if card in self.hands[self.seat] else f"{card.symbol} is not in the hand"

    def act(self, action: str, card: Card | None = None) -> None:
        """Starts a turn. The referee holds the stock in no order, so "stock" needs the card that came up."""
        refuse(self.why_not(action))
        if action == "take":
            refuse(self.why_not_take(card))
            self.drawn = Drawn(action, self.pile[-1])
        elif action == "stock":
            if card is None:
                raise ScatlabError("a draw from the stock needs its card")
            if card not in self.stock:
                raise ScatlabError(f"{card.symbol} ({card}) cannot be in the stock: it is in a hand or the discards")
            self.stock.remove(card)
            self.drawn = Drawn(action, card)
        else:
            self.note(Turn(self.seat, action))

    def throw(self, card: Card) -> None:
        refuse(self.why_not_throw(card))
        assert self.drawn
        drawn = self.drawn
        self.drawn = None
        cards = self.hands[self.seat]
        if card in cards:
            cards[cards.index(card)] = drawn.card
        self._end_draw(Turn(self.seat, drawn.action, drawn.card, card), self.score(self.seat) == 31)

    def _end_draw(self, turn: Turn, thirty_one: bool) -> None:
        old_stock = self.reshuffled
        self.note(turn, thirty_one)
        if self.reshuffled is not old_stock:
            self.stock = set(self.reshuffled)

    def play(self, turn: Turn) -> None:
        """Most turns are draws that are plainly legal. Logs are long, so those take a short cut."""
        seat, action, card, throw = turn
        if seat != self.seat or self.ending or self.drawn or card is None:
            return self._play_in_two_moves(turn)
        cards = self.hands[seat]
        is_there = card in self.stock if action == "stock" else action == "take" and card == self.pile[-1]
        if is_there and throw == card and action == "stock" and self.rules.throw_back != "none":
            thirty_one = False
        elif is_there and throw in cards:
            cards[cards.index(throw)] = card
            thirty_one = card >= _FIRST_TEN and score(cards) == 31
        else:
            return self._play_in_two_moves(turn)
        self.stock.discard(card)
        return self._end_draw(turn, thirty_one)

    def _play_in_two_moves(self, turn: Turn) -> None:
        if self.ending == "thirty_one":
            raise ScatlabError("the hand is already over: a seat holds 31")
        refuse(self.why_not_seat(turn.seat))
        self.act(turn.action, turn.card)
        if turn.action in DRAWS:
            if turn.throw is None:
                raise ScatlabError("a draw needs a throw")
            self.throw(turn.throw)

    def restarted(self) -> "Hand":
        """The same deal, before its first turn."""
        return type(self)(self.rules, self.lives, self.dealer, self.dealt, self.upcard)

    def position(self) -> Position:
        """What the seat to move can see."""
        turns = [
            turn._replace(card=None) if turn.action == "stock" and turn.seat != self.seat else turn
            for turn in self.turns
        ]
        cards = self.hands[self.seat]
        return Position(self.rules, self.lives, self.dealer, self.upcard, turns, self.seat, cards, self.drawn)

    def _unfinished(self) -> ScatlabError:
        return ScatlabError(f"the hand is unfinished: seat {self.seat} is still to move")

    def result(self) -> Result:
        if not self.ending:
            raise self._unfinished()
        return settle(self, self.hands, {seat: self.score(seat) for seat, lives in enumerate(self.lives) if lives})
