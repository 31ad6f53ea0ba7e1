"""A position: what one seat can see when it is to move."""

from collections.abc import Sequence

from scatlab.errors import ScatlabError
from scatlab.game.cards import Card, score
from scatlab.game.public import ACTIONS, DRAWS, Drawn, PublicHand, Turn, refuse
from scatlab.game.rules import Rules

_EVERY_CARD = (1 << 52) - 1


class Position(PublicHand):
    """The public turns and the asker's own cards. Building one checks that they could have happened."""

    def __init__(
        self,
        rules: Rules,
        lives: Sequence[int],
        dealer: int,
        upcard: Card,
        turns: Sequence[Turn],
        seat: int,
        hand: Sequence[Card],
        drawn: Drawn | None = None,
    ) -> None:
        super().__init__(rules, lives, dealer, upcard)
        if len(hand) != 3:
            raise ScatlabError(f"a hand holds 3 cards, not {len(hand)}")
        if not 0 <= seat < len(lives) or not lives[seat]:
            raise ScatlabError(f"the seat to move must be one that is still in, not seat {seat}")
        self.hand = tuple(hand)
        self.drawn = drawn
        self.score = score(hand, rules.trips)
        # Cards whose holder the asker knows, and each seat's stock draws since the stock was last rebuilt.
        self._holders: dict[Card, int] = {}
        self._held: list[list[Card]] = [[] for _ in lives]
        self._draws = [0] * len(lives)
        self._in_new_stock: set[Card] = set()
        for number, turn in enumerate(turns, 1):
            try:
                self._follow(turn, seat)
            except ScatlabError as error:
                raise ScatlabError(f"turn {number}: {error}") from None
        refuse(self.why_not_seat(seat))
        self._check_own_cards()

    def actions(self) -> list[str]:
        """The legal ways to start the turn."""
        return [action for action in ACTIONS if not self.why_not_action(action, self.score)]

    def throws(self) -> list[Card]:
        """The legal throws; none before a draw."""
        if not self.drawn:
            return []
        return [*self.hand] if self.why_not_throw_back(self.drawn.action) else [*self.hand, self.drawn.card]

    def possible_stock(self) -> int:
        """A bit for each card that may be in the stock, for all the asker knows."""
        cards = _EVERY_CARD if not self.reshuffled else sum([1 << card for card in self._in_new_stock])
        for card in (*self.pile, *self._holders, *self.hand, self.drawn.card if self.drawn else self.pile[-1]):
            cards &= ~(1 << card)
        return cards

    def _check_unseen(self, card: Card, seat: int, claim: str) -> None:
        """Refuses a card that is in the discard pile, or held by a seat other than `seat`."""
        if card in self.pile:
            raise ScatlabError(f"{card.symbol} ({card}) cannot be {claim}: it is in the discard pile")
        if self._holders.get(card, seat) != seat:
            raise ScatlabError(f"{card.symbol} ({card}) cannot be {claim}: seat {self._holders[card]} holds it")

    def _check_stock_card(self, card: Card) -> None:
        self._check_unseen(card, -1, "drawn from the stock")
        if self.reshuffled and card not in self._in_new_stock:
            raise ScatlabError(f"{card.symbol} ({card}) cannot be drawn: it is not in the rebuilt stock")

    def _reveal(self, card: Card, seat: int) -> None:
        """A card of the rebuilt stock can only turn up with a seat that has drawn from it."""
        if card in self._in_new_stock:
            self._in_new_stock.remove(card)
            self._draws[seat] -= 1
            if self._draws[seat] < 0:
                raise ScatlabError(f"seat {seat} cannot hold {card.symbol} ({card}): it is in the rebuilt stock")

    def _follow(self, turn: Turn, asker: int) -> None:
        seat, action, card, throw = turn
        if seat != self.seat or self.ending:
            refuse(self.why_not_seat(seat))
        if action not in DRAWS:
            if card is not None or throw is not None:
                raise ScatlabError(f"a {action} has no card or throw")
            held = self._held[seat]
            refuse(self.why_not_action(action, score(held, self.rules.trips) if len(held) == 3 else None))
            self.note(turn)
            return
        if throw is None:
            raise ScatlabError("a draw needs a throw")
        if action == "take":
            refuse(self.why_not_take(card))
            turn = turn if card is not None else turn._replace(card=self.pile[-1])
        else:
            self._draws[seat] += 1
            if card is not None:
                if seat != asker:
                    raise ScatlabError(f"seat {asker} cannot see the card that seat {seat} drew from the stock")
                self._check_stock_card(card)
                self._reveal(card, seat)
        self._swap(seat, action, turn.card, throw)
        old_stock = self.reshuffled
        self.note(turn)
        if self.reshuffled is not old_stock:
            self._in_new_stock = set(self.reshuffled)
            self._draws = [0] * len(self.lives)

    def _swap(self, seat: int, action: str, card: Card | None, throw: Card) -> None:
        if throw == card:
            refuse(self.why_not_throw_back(action))
            return
        if throw in self._holders or throw in self.pile or self.reshuffled:  # seldom, and the checks take time
            self._check_unseen(throw, seat, "thrown")
            self._reveal(throw, seat)
        held = self._held[seat]
        if throw in held:
            held.remove(throw)
            del self._holders[throw]
        elif len(held) == 3:
            if card is not None:
                raise ScatlabError(f"seat {seat} cannot throw {throw.symbol} ({throw}): it holds three other cards")
            refuse(self.why_not_throw_back(action))
        if card is not None:
            self._holders[card] = seat
            held.append(card)
            if len(held) == 3 and score(held) == 31:
                raise ScatlabError(f"seat {seat} holds 31, which ends the hand")

    def _check_own_cards(self) -> None:
        for card in self.hand:
            if self.hand.count(card) > 1:
                raise ScatlabError(f"{card.symbol} ({card}) is in the hand twice")
            self._check_unseen(card, self.seat, "in the hand")
            self._reveal(card, self.seat)
        for card in self._held[self.seat]:
            if card not in self.hand:
                raise ScatlabError(f"seat {self.seat} drew {card.symbol} ({card}) and kept it, but its hand lacks it")
        if self.score == 31:
            raise ScatlabError("the hand holds 31, which ends the hand: show it")
        if self.drawn:
            action, card = self.drawn
            if card in self.hand:
                raise ScatlabError(f"{card.symbol} ({card}) cannot be both the card drawn and one of the three held")
            if action == "take":
                refuse(self.why_not_take(card))
            else:
                self._check_stock_card(card)
