"""The end of a hand, for the referee: who loses lives, and why.

Each outcome comes with its own words, so whatever tells the story of a hand needs to know no house rule.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import astuple

from scatlab.game.cards import Card
from scatlab.game.public import PublicHand
from scatlab.game.rules import Rules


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


class _Showdown(Struct, frozen=True, gc=False):
    """All that the seats' fates depend on."""

    rules: Rules
    seats: tuple[int, ...]  # those that are in
    knocker: int | None
    lowest: tuple[int, ...]
    won_tie: tuple[int, ...]  # those that have the lowest score but won the tie-break
    with_31: tuple[int, ...]


def settle(hand: PublicHand, cards: Sequence[Sequence[Card]], scores: dict[int, float]) -> Result:
    """The result of a hand that has ended with each seat holding these cards. `scores` are by seat that is in."""
    with_31 = tuple([seat for seat in scores if scores[seat] == 31]) if hand.ending == "thirty_one" else ()
    showdown = _Showdown(hand.rules, tuple(scores), hand.knocker, *_lowest(hand, scores, cards), with_31)
    lost, reasons = _fates(showdown, len(hand.lives))
    lives_after = [lives - loss if lives > loss else 0 for lives, loss in zip(hand.lives, lost, strict=True)]
    listed = list(map(scores.get, range(len(hand.lives))))
    if any(lost) and any(lives_after):
        return Result(listed, list(lost), lives_after, list(reasons), None)
    labels = [reason and Reason(reason.label, "") for reason in reasons]
    return Result(listed, [0] * len(lost), list(hand.lives), labels, _ALL_OUT if any(lost) else _ALL_TIE)


@lru_cache(maxsize=4096)  # a log has the same few showdowns over and over
def _fates(showdown: _Showdown, seats: int) -> tuple[tuple[int, ...], tuple[Reason | None, ...]]:
    """What each seat loses, and why."""
    fates = dict.fromkeys(showdown.seats, _SAFE) | dict.fromkeys(showdown.won_tie, _WON_TIE)
    fates |= _after_thirty_one(showdown) if showdown.with_31 else _at_showdown(showdown)
    lost = tuple(fates.get(seat, _SAFE).lost for seat in range(seats))
    return lost, tuple(fates[seat].reason if seat in fates else None for seat in range(seats))


def _lowest(
    hand: PublicHand, scores: dict[int, float], cards: Sequence[Sequence[Card]]
) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The seats that count as lowest, and those that have the lowest score but won the tie-break."""
    least = min(scores.values())
    tied = tuple([seat for seat in scores if scores[seat] == least])
    if hand.rules.tie_break == "none":
        return tied, ()
    ranks = {seat: sorted((card.rank for card in cards[seat]), reverse=True) for seat in tied}
    lowest = tuple(seat for seat in tied if ranks[seat] == min(ranks.values()))
    return lowest, tuple(seat for seat in tied if seat not in lowest)


def _after_thirty_one(showdown: _Showdown) -> dict[int, _Fate]:
    rules, seats, knocker, lowest, _, with_31 = astuple(showdown)
    if rules.thirty_one == "lowest":
        fates = dict.fromkeys(lowest, _Fate(1, _LOWEST if len(lowest) == 1 else _TIED))
    else:
        fates = dict.fromkeys(seats, _Fate(1, _BEATEN_BY_31))
    if rules.thirty_one == "knocker_pays" and knocker is not None:
        fates[knocker] = _Fate(rules.knock_penalty, _KNOCKED_INTO_31)
    return fates | dict.fromkeys(with_31, _HAS_31)


def _at_showdown(showdown: _Showdown) -> dict[int, _Fate]:
    rules, seats, knocker, lowest, _, _ = astuple(showdown)
    if knocker is None and lowest == seats:
        return dict.fromkeys(lowest, _Fate(0, _TIED))
    if lowest == (knocker,):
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
