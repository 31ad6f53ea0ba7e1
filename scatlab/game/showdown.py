"""The end of a hand, for the referee: who loses lives, and why.

Each outcome comes with its own words, so whatever tells the story of a hand needs to know no house rule.
"""

from collections.abc import Sequence
from typing import NamedTuple

from scatlab.game.cards import Card, score
from scatlab.game.public import PublicHand


class Reason(NamedTuple):
    """Why a seat lost lives or was safe."""

    label: str  # a few words to show beside its cards
    because: str  # completes "Fox loses a life …" or "Fox is safe …"; empty if there is nothing to explain


class Result(NamedTuple):
    """The lists are by seat, with None for the score and reason of a seat that is out."""

    scores: list[float | None]
    lost: list[int]  # the full penalty, even where a seat has fewer lives left
    lives_after: list[int]  # the bus counts as a life
    reasons: list[Reason | None]
    why_nobody_loses: str | None  # a sentence, if nobody does


class _Fate(NamedTuple):
    lost: int
    reason: Reason


_SAFE = _Fate(0, Reason("", ""))
_HAS_31 = _Fate(0, Reason("thirty-one", ""))
_WON_TIE = _Fate(0, Reason("won the tie on high cards", "for having the higher cards in a tie"))
_LOWEST = Reason("lowest", "for having the lowest hand")
_TIED = Reason("tied for lowest", "for tying for lowest")
_KNOCKED_LOWEST = Reason("lowest", "for knocking with the lowest hand")
_KNOCKED_TIED = Reason("tied for lowest", "for knocking and tying for lowest")
_KNOCKER_SPARED = Reason("tied for lowest", "as the knocker in a tie")
_KNOCKER_PAID = Reason("tied for lowest", "because the knocker pays for the tie")
_BEATEN_BY_31 = Reason("beaten by 31", "for not having 31")
_KNOCKED_INTO_31 = Reason("beaten by 31", "for knocking and being beaten by 31")
_ALL_TIE = "Every hand scores the same, so nobody loses a life."
_ALL_OUT = "That would put everyone out at once, so nobody loses a life."


def settle(hand: PublicHand, cards: Sequence[Sequence[Card]]) -> Result:
    """The result of a hand that has ended with each seat holding these cards."""
    scores = {seat: score(cards[seat], hand.rules.trips) for seat, lives in enumerate(hand.lives) if lives}
    fates = dict.fromkeys(scores, _SAFE)
    lowest, won_tie = _lowest(hand, scores, cards)
    fates |= dict.fromkeys(won_tie, _WON_TIE)
    if hand.ending == "thirty_one":
        fates |= _after_thirty_one(hand, scores, lowest)
    else:
        fates |= _at_showdown(hand, lowest)
    why_nobody_loses = None
    if not any(fate.lost for fate in fates.values()):
        why_nobody_loses = _ALL_TIE
    elif all(fate.lost >= hand.lives[seat] for seat, fate in fates.items()):
        why_nobody_loses = _ALL_OUT
    if why_nobody_loses:
        fates = {seat: _Fate(0, Reason(fate.reason.label, "")) for seat, fate in fates.items()}
    seats = range(len(hand.lives))
    lost = [fates.get(seat, _SAFE).lost for seat in seats]
    return Result(
        scores=[scores.get(seat) for seat in seats],
        lost=lost,
        lives_after=[max(0, hand.lives[seat] - lost[seat]) for seat in seats],
        reasons=[fates[seat].reason if seat in fates else None for seat in seats],
        why_nobody_loses=why_nobody_loses,
    )


def _lowest(hand: PublicHand, scores: dict[int, float], cards: Sequence[Sequence[Card]]) -> tuple[list[int], list[int]]:
    """The seats that count as lowest, and those that have the lowest score but won the tie-break."""
    least = min(scores.values())
    tied = [seat for seat in scores if scores[seat] == least]
    if hand.rules.tie_break == "none":
        return tied, []
    ranks = {seat: sorted((card.rank for card in cards[seat]), reverse=True) for seat in tied}
    lowest = [seat for seat in tied if ranks[seat] == min(ranks.values())]
    return lowest, [seat for seat in tied if seat not in lowest]


def _after_thirty_one(hand: PublicHand, scores: dict[int, float], lowest: list[int]) -> dict[int, _Fate]:
    if hand.rules.thirty_one == "lowest":
        fates = dict.fromkeys(lowest, _Fate(1, _LOWEST if len(lowest) == 1 else _TIED))
    else:
        fates = dict.fromkeys(scores, _Fate(1, _BEATEN_BY_31))
    if hand.rules.thirty_one == "knocker_pays" and hand.knocker is not None:
        fates[hand.knocker] = _Fate(hand.rules.knock_penalty, _KNOCKED_INTO_31)
    return fates | {seat: _HAS_31 for seat in scores if scores[seat] == 31}


def _at_showdown(hand: PublicHand, lowest: list[int]) -> dict[int, _Fate]:
    rules = hand.rules
    knocker = hand.knocker
    if knocker is None and len(lowest) == hand.players:
        return dict.fromkeys(lowest, _Fate(0, _TIED))
    if lowest == [knocker]:
        return {lowest[0]: _Fate(rules.knock_penalty, _KNOCKED_LOWEST)}
    if len(lowest) == 1:
        return {lowest[0]: _Fate(1, _LOWEST)}
    fates = dict.fromkeys(lowest, _Fate(1, _TIED))
    if knocker in fates and rules.knock_tie == "safe":
        fates[knocker] = _Fate(0, _KNOCKER_SPARED)
    if knocker in fates and rules.knock_tie == "loses":
        fates = dict.fromkeys(lowest, _Fate(0, _KNOCKER_PAID))
        fates[knocker] = _Fate(rules.knock_penalty, _KNOCKED_TIED)
    return fates
