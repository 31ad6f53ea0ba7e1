"""A finished hand, as everyone at the table saw it."""

from typing import NamedTuple

from scatlab.game.cards import Card
from scatlab.game.public import Turn
from scatlab.game.referee import Hand


class PastHand(NamedTuple):
    """`lives` (before the hand), `hands`, `scores` and `lost` are by seat. A hand that was not shown is None."""

    dealer: int
    lives: tuple[int, ...]
    upcard: Card
    turns: tuple[Turn, ...]
    knocker: int | None
    ending: str
    hands: tuple[tuple[Card, ...] | None, ...]
    scores: tuple[float | None, ...]
    lost: tuple[int, ...]

    @classmethod
    def of(cls, hand: Hand) -> "PastHand":
        result = hand.result()
        # A 31 ends the hand with no showdown, unless the house rules need the lowest of the others.
        all_shown = hand.ending != "thirty_one" or hand.rules.thirty_one == "lowest"
        scores = tuple(score if all_shown or score == 31 else None for score in result.scores)
        # Sorted, since the order of a hand would tell when each card came.
        hands = tuple(
            None if score is None else tuple(sorted(cards)) for cards, score in zip(hand.hands, scores, strict=True)
        )
        return cls(
            dealer=hand.dealer,
            lives=hand.lives,
            upcard=hand.upcard,
            turns=tuple(turn._replace(card=None) if turn.action == "stock" else turn for turn in hand.turns),
            knocker=hand.knocker,
            ending=str(hand.ending),
            hands=hands,
            scores=scores,
            lost=tuple(result.lost),
        )
