"""The referee of a hand whose log hides some cards, as the log of one player does."""

import math
from collections.abc import Iterable, Sequence
from itertools import chain

from scatlab.errors import ScatlabError
from scatlab.game.cards import UNSEEN, Card, score
from scatlab.game.public import DRAWS, Drawn, Turn, refuse
from scatlab.game.referee import Hand
from scatlab.game.rules import Rules
from scatlab.game.showdown import Reason, Result, settle

UNKNOWN_ENDING = "unknown"  # the last player to draw may have made 31, and the log does not say


def _may_be_31(cards: Sequence[Card]) -> bool:
    seen = [card for card in cards if card is not UNSEEN]
    one_suit = len({card.suit for card in seen}) <= 1
    return len(seen) < len(cards) and one_suit and all(card.value >= 10 for card in seen)


class PartlySeenHand(Hand):
    """A hidden card is UNSEEN until it is thrown, and a score that is not known is NaN.

    `stock` also holds the cards that may be in hidden hands. After the last turn, call `finish`.
    """

    def __init__(
        self, rules: Rules, lives: Sequence[int], dealer: int, hands: Sequence[Sequence[Card] | None], upcard: Card
    ) -> None:
        self._shown_scores: dict[int, float] = {}
        super().__init__(rules, lives, dealer, hands, upcard)
        self.hidden_seats = frozenset(seat for seat, cards in enumerate(self.dealt) if UNSEEN in cards)

    def score(self, seat: int) -> float:
        cards = self.hands[seat]
        return self._shown_scores.get(seat, math.nan) if UNSEEN in cards else score(cards, self.rules.trips)

    def act(self, action: str, card: Card | None = None) -> None:
        if action == "stock" and (card is UNSEEN or (card is None and self.seat in self.hidden_seats)):
            refuse(self.why_not(action))
            self.hidden_seats |= {self.seat}
            self.drawn = Drawn(action, UNSEEN)
            return
        if self.reshuffled and self.seat not in self.hidden_seats:
            self.position()  # which checks that whoever threw a card of the rebuilt stock had drawn from it
        super().act(action, None if card is UNSEEN else card)

    def throw(self, card: Card) -> None:
        assert self.drawn
        if card is UNSEEN:
            raise ScatlabError("a throw cannot be hidden, since everyone sees it")
        cards = self.hands[self.seat]
        if card not in (*self.pile, self.drawn.card, *chain.from_iterable(self.hands)):
            # Where the card may have been either held or just drawn, the same cards are known afterwards.
            if UNSEEN in cards:
                cards[cards.index(UNSEEN)] = card
            elif self.drawn.card is UNSEEN and card in self.stock:
                self.drawn = Drawn("stock", card)
            self.stock.discard(card)
        super().throw(card)

    def play_all(self, turns: Iterable[Turn]) -> None:
        for turn in turns:
            self.play(turn)

    def finish(self, scores: Sequence[float | None], lost: list[int] | None) -> Result | None:
        """Takes what the log says of the end. Gives the result, unless that still depends on hidden cards."""
        for seat, shown in enumerate(scores):
            if shown is not None and UNSEEN in self.hands[seat]:
                self._shown_scores[seat] = shown
        self._find_ending(lost)
        listed = self.known_scores()
        known = {seat: points for seat, points in enumerate(listed) if points is not None}
        if self._is_settled_by(known):
            every_score = {seat: known.get(seat, 0) for seat, lives in enumerate(self.lives) if lives}
            return settle(self, self.hands, every_score)._replace(scores=listed)
        if lost is None:
            return None
        lives_after = [max(0, lives - loss) for lives, loss in zip(self.lives, lost, strict=True)]
        if not any(lives_after) or any(loss and not lives for lives, loss in zip(self.lives, lost, strict=True)):
            raise ScatlabError(f"'lost' cannot be {lost} with these lives")
        return Result(listed, lost, lives_after, [Reason("", "") if lives else None for lives in self.lives], None)

    def _find_ending(self, lost: list[int] | None) -> None:
        """A hidden 31 shows only in the scores, or in a hand that stops early."""
        if self.turns:
            seats = [turn.seat for turn in self.turns[-1:] if turn.action in DRAWS]
        else:
            seats = list(range(len(self.lives)))
        may_hold_31 = [seat for seat in seats if _may_be_31(self.hands[seat])]
        for seat, shown in self._shown_scores.items():
            if shown == 31 and seat not in may_hold_31:
                raise ScatlabError(f"seat {seat} cannot have a score of 31 when the hand ends")
            if shown == 31:
                self.ending = "thirty_one"
        may_hold_31 = [seat for seat in may_hold_31 if seat not in self._shown_scores and not (lost and lost[seat])]
        if self.ending == "thirty_one" or not may_hold_31:
            if not self.ending:
                raise self._unfinished()
        elif lost is not None and not self.ending:
            self.ending = "thirty_one"
            if len(may_hold_31) == 1:
                self._shown_scores[may_hold_31[0]] = 31
        elif lost is None or self.rules.thirty_one == "lowest" or sum(map(bool, lost)) == self.players - 1:
            self.ending = UNKNOWN_ENDING

    def _is_settled_by(self, scores: dict[int, float]) -> bool:
        """Whether these scores, and the cards that are known, are enough to tell who loses."""
        if 31 in scores.values() and self.turns and self.rules.thirty_one != "lowest":
            return True
        if len(scores) < self.players:
            return False
        lowest = [seat for seat in scores if scores[seat] == min(scores.values())]
        needs_cards = len(lowest) > 1 and self.rules.tie_break != "none"
        return not (needs_cards and any(UNSEEN in self.hands[seat] for seat in lowest))

    def result(self) -> Result:
        raise ScatlabError("this needs every card of the hand, and its record hides some")
