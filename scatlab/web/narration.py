"""The sentences that tell the player what happened. They describe the referee's results and decide nothing."""

from collections.abc import Sequence

from scatlab.game.public import Turn
from scatlab.game.referee import Hand, Result
from scatlab.web.game import Event
from scatlab.web.setups import OPPONENT_NAMES, PLAYER

_LIVES = {1: "a life", 2: "two lives", 3: "three lives"}
_IRREGULAR = {"have": "has", "are": "is"}


def sentence(text: str) -> str:
    """A message of the referee's or an error's, as a sentence."""
    return text[:1].upper() + text[1:] + ("" if text.endswith((".", "!", "?")) else ".")


def _does(seats: Sequence[int], verb: str) -> str:
    """A subject and its verb: "You lose", "Fox loses", "You, Fox and Owl lose"."""
    *others, last = ["You" if seat == PLAYER else OPPONENT_NAMES[seat - 1] for seat in seats]
    if others:
        return f"{', '.join(others)} and {last} {verb}"
    return f"{last} {verb if seats[0] == PLAYER else _IRREGULAR.get(verb, verb + 's')}"


def tell_event(event: Event) -> str:
    card = event.card.symbol if event.card else "a card"
    verb, rest = {
        "deal": ("deal", "."),
        "stock": ("draw", f" {card} from the stock."),
        "take": ("take", f" {card} from the discard pile."),
        "throw": ("throw", f" {card}."),
        "knock": ("knock", "! Everyone else gets one last turn."),
        "pat": ("stand", " pat."),
    }[event.kind]
    return _does([event.seat], verb) + rest


def tell_turn(turn: Turn) -> str:
    seen = turn.card if turn.action == "take" or turn.seat == PLAYER else None
    start = tell_event(Event(turn.action, turn.seat, seen))
    if turn.throw is None:
        return start
    return f"{start[:-1]} and throw{'' if turn.seat == PLAYER else 's'} {turn.throw.symbol}."


def _lowest(result: Result) -> list[int]:
    least = min(score for score in result.scores if score is not None)
    return [seat for seat, score in enumerate(result.scores) if score == least]


def headline(hand: Hand, result: Result) -> str:
    """What ended the hand."""
    if hand.ending == "thirty_one":
        holders = [seat for seat, score in enumerate(result.scores) if score == 31]
        return f"{_does(holders, 'have')} 31{'' if hand.turns else ' on the deal'}!"
    if hand.ending == "empty_stock":
        return "The stock ran out"
    if hand.knocker is None:
        return f"Nobody knocked in {len(hand.turns)} turns"
    return f"{_does([hand.knocker], 'knock')} with {result.scores[hand.knocker]:g}"


def _losses(hand: Hand, result: Result) -> str:
    losers = [seat for seat, lost in enumerate(result.lost) if lost]
    lowest = _lowest(result)
    if not losers:
        if hand.ending == "thirty_one" or (hand.knocker is None and len(lowest) == hand.players):
            return "Every hand scores the same, so nobody loses a life."
        return "That would put everyone out at once, so nobody loses a life."
    if hand.ending == "thirty_one":
        return f"Everyone else loses a life{', even the knocker' if hand.knocker in losers else ''}."
    loss = f"{_does(losers, 'lose')} {_LIVES[result.lost[losers[0]]]}{' each' if len(losers) > 1 else ''}"
    score = f"{result.scores[lowest[0]]:g}"
    if losers == [hand.knocker]:
        return f"{loss} for knocking {'with the lowest hand' if len(lowest) == 1 else 'and tying for lowest'}, {score}."
    if len(lowest) == 1:
        return f"{loss} with the lowest hand, {score}."
    spared = " A knocker who ties is safe." if hand.knocker in lowest and hand.knocker not in losers else ""
    return f"{loss}, tied for lowest with {score}.{spared}"


def summary(hand: Hand, result: Result) -> str:
    """Who lost what, why, and where that leaves them."""
    parts = [_losses(hand, result)]
    for left, place in ((1, "on the bus"), (0, "out")):
        seats = [seat for seat, lost in enumerate(result.lost) if lost and result.lives_after[seat] == left]
        if seats and (hand.rules.bus or not left):
            parts.append(f"{_does(seats, 'are')} {place}.")
    return " ".join(parts)


def remark(hand: Hand, result: Result, seat: int) -> str:
    """A few words for one seat's row in the showdown."""
    lowest = _lowest(result)
    remarks = ["knocked"] if seat == hand.knocker else []
    if hand.ending == "thirty_one":
        remarks.append("thirty-one" if result.scores[seat] == 31 else "beaten by 31")
    elif seat in lowest:
        remarks.append("lowest" if len(lowest) == 1 else "tied for lowest")
    if not result.lost[seat]:
        remarks.append("safe")
    return ", ".join(remarks).capitalize()


def tell_winner(seat: int) -> str:
    return f"{_does([seat], 'win')}!"
