"""The referee: one hand with every card known. Short and plain, so that the fast engine can be checked against it."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from math import isnan, nan

from scatlab.errors import ScatlabError
from scatlab.game.cards import BY_NAME, DECK, UNSEEN, Card, score
from scatlab.game.position import Position
from scatlab.game.public import DRAWS, Drawn, PublicHand, Turn, next_seat, refuse
from scatlab.game.rules import MAX_SEATS, Rules
from scatlab.game.showdown import Result, settle

__all__ = ["Hand", "Result"]

_EVERY_CARD = frozenset(DECK)
_FIRST_TEN = BY_NAME["TC"]  # no lower card is part of a 31


@lru_cache(maxsize=4096)
def _seats_to_the_left(lives: tuple[int, ...]) -> list[int]:
    return [next_seat(seat, lives) for seat in range(MAX_SEATS)]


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
        self.hands = list(map(list, self.dealt))
        self.stock = stock = set(_EVERY_CARD)
        self.drawn: Drawn | None = None
        stock.remove(upcard)
        for seat, cards in enumerate(self.dealt):
            if not lives[seat]:
                if cards:
                    raise ScatlabError(f"seat {seat} is out but holds cards")
                continue
            if len(cards) != 3:
                raise ScatlabError(f"seat {seat} must be dealt 3 cards, not {len(cards)}")
            for card in cards:
                if card in stock:
                    stock.remove(card)
                elif card is not UNSEEN:
                    raise ScatlabError(f"{card.symbol} ({card}) is dealt twice")
            if cards[0] >= _FIRST_TEN and cards[1] >= _FIRST_TEN and self.score(seat) == 31:
                self.ending = "thirty_one"

    def score(self, seat: int) -> float:
        return score(self.hands[seat], self.rules.trips)

    def known_scores(self) -> list[float | None]:
        """By seat, with None for one that is out or whose cards are hidden."""
        scores = [self.score(seat) if lives else nan for seat, lives in enumerate(self.lives)]
        return [None if isnan(points) else points for points in scores]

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
        old_stock = self.reshuffled
        self.note(Turn(self.seat, drawn.action, drawn.card, card), thirty_one=self.score(self.seat) == 31)
        if self.reshuffled is not old_stock:
            self.stock = set(self.reshuffled)

    def play(self, turn: Turn) -> None:
        if self.ending == "thirty_one":
            raise ScatlabError("the hand is already over: a seat holds 31")
        refuse(self.why_not_seat(turn.seat))
        if turn.action not in DRAWS and (turn.card is not None or turn.throw is not None):
            raise ScatlabError(f"a {turn.action} has no card or throw")
        self.act(turn.action, turn.card)
        if turn.action in DRAWS:
            if turn.throw is None:
                raise ScatlabError("a draw needs a throw")
            self.throw(turn.throw)

    def play_all(self, turns: Iterable[Turn]) -> None:
        """The same as `play` for each turn. Logs are long, so a plainly legal turn takes a short cut."""
        to_the_left = _seats_to_the_left(self.lives)
        played, hands, known, stock, pile = self.turns, self.hands, self.known, self.stock, self.pile
        rules = self.rules
        may_throw_back = rules.throw_back != "none"
        # Fewer turns than these can neither empty the stock nor reach the turn limit.
        plain_turns = min(self.stock_size, rules.turn_limit - len(played)) - 1
        for number, turn in enumerate(turns):
            seat, action, card, throw = turn
            if number >= plain_turns or seat != self.seat or self.ending:
                self.play(turn)
                continue
            cards = hands[seat]
            if card is None or throw is None:
                is_knock = action == "knock" and card is None and throw is None
                if is_knock and not self.why_not_action(action, score(cards, rules.trips)):
                    self.note(turn)
                else:
                    self.play(turn)
                continue
            if action == "stock" and card in stock and (throw in cards or (throw == card and may_throw_back)):
                stock.remove(card)
                self.stock_size -= 1
            elif action == "take" and card == pile[-1] and throw in cards:
                known[seat].append(pile.pop())
            else:
                self.play(turn)
                continue
            pile.append(throw)
            played.append(turn)
            self.seat = to_the_left[seat]
            if self.seat == self.knocker:
                self.ending = "knock"
            if throw != card:
                cards[cards.index(throw)] = card
                if throw in known[seat]:
                    known[seat].remove(throw)
                if card >= _FIRST_TEN and score(cards) == 31:
                    self.ending = "thirty_one"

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
        trips = self.rules.trips
        return settle(self, self.hands, {seat: score(cards, trips) for seat, cards in enumerate(self.hands) if cards})
