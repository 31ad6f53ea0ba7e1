"""The referee: one hand with every card known. Short and plain, so that the fast engine can be checked against it."""

from collections.abc import Sequence

from scatlab.errors import ScatlabError
from scatlab.game.cards import DECK, Card, score
from scatlab.game.position import Position
from scatlab.game.public import DRAWS, Drawn, PublicHand, Turn, refuse
from scatlab.game.rules import Rules
from scatlab.game.showdown import Result, settle

__all__ = ["Hand", "Result"]


class Hand(PublicHand):
    """A hand in play. A turn is `act`, and then `throw` if the action drew a card; `play` does both."""

    def __init__(
        self, rules: Rules, lives: Sequence[int], dealer: int, hands: Sequence[Sequence[Card] | None], upcard: Card
    ) -> None:
        super().__init__(rules, lives, dealer, upcard)
        if len(hands) != len(lives):
            raise ScatlabError(f"there are {len(lives)} seats in lives but {len(hands)} in hands")
        self.dealt = [tuple(cards or ()) for cards in hands]
        self.hands = [list(cards) for cards in self.dealt]
        self.stock = set(DECK) - {upcard}
        self.drawn: Drawn | None = None
        for seat, cards in enumerate(self.hands):
            if cards and not lives[seat]:
                raise ScatlabError(f"seat {seat} is out but holds cards")
            if lives[seat] and len(cards) != 3:
                raise ScatlabError(f"seat {seat} must be dealt 3 cards, not {len(cards)}")
            for card in cards:
                if card not in self.stock:
                    raise ScatlabError(f"{card.symbol} ({card}) is dealt twice")
                self.stock.remove(card)
        if any(cards and self.score(seat) == 31 for seat, cards in enumerate(self.hands)):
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
        self.note(Turn(self.seat, drawn.action, drawn.card, card), thirty_one=self.score(self.seat) == 31)
        if self.stock_size and not self.stock:
            self.stock = set(self.reshuffled)

    def play(self, turn: Turn) -> None:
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
        return Hand(self.rules, self.lives, self.dealer, self.dealt, self.upcard)

    def position(self) -> Position:
        """What the seat to move can see."""
        turns = [
            turn._replace(card=None) if turn.action == "stock" and turn.seat != self.seat else turn
            for turn in self.turns
        ]
        cards = self.hands[self.seat]
        return Position(self.rules, self.lives, self.dealer, self.upcard, turns, self.seat, cards, self.drawn)

    def result(self) -> Result:
        if not self.ending:
            raise ScatlabError(f"the hand is unfinished: seat {self.seat} is still to move")
        return settle(self, self.hands)
