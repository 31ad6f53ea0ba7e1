"""The sentences that tell the player what happened. The referee gives the reasons, so no house rule is named here."""

from collections import defaultdict
from collections.abc import Sequence

from scatlab.game.public import Turn, next_seat
from scatlab.game.referee import Hand
from scatlab.game.rules import BUS, write_lives
from scatlab.game.showdown import Result
from scatlab.web.game import Happening
from scatlab.web.setups import PLAYER

_LIVES = {1: "a life", 2: "two lives", 3: "three lives"}
_IRREGULAR_VERBS = {"have": "has", "are": "is"}


def sentence(text: str) -> str:
    """A message of the referee's or an error's, as a sentence."""
    stop = "" if text.endswith((".", "!", "?")) else "."
    return text[:1].upper() + text[1:] + stop


def remark(hand: Hand, result: Result, seat: int) -> str:
    """A few words for one seat's row in the showdown."""
    remarks = []
    if seat == hand.knocker:
        remarks.append("knocked")
    reason = result.reasons[seat]
    if reason and reason.label:
        remarks.append(reason.label)
    if not result.lost[seat]:
        remarks.append("safe")
    return ", ".join(remarks).capitalize()


class Narrator:
    """Calls the opponents by their `names`, which are by seat, and the player "you"."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names = names

    def does(self, seats: Sequence[int], verb: str) -> str:
        """A subject and its verb: "You lose", "Fox loses", "You, Fox and Owl lose"."""
        *others, last = ["You" if seat == PLAYER else self._names[seat] for seat in seats]
        if others:
            return f"{', '.join(others)} and {last} {verb}"
        if seats[0] != PLAYER:
            verb = _IRREGULAR_VERBS.get(verb, f"{verb}s")
        return f"{last} {verb}"

    def clause(self, event: Happening) -> str:
        card = event.card.symbol if event.card else "a card"
        verb, rest = {
            "deal": ("deal", ""),
            "stock": ("draw", f" {card} from the stock"),
            "take": ("take", f" {card} from the discard pile"),
            "throw": ("throw", f" {card}"),
            "knock": ("knock", ""),
            "pat": ("stand", " pat"),
        }[event.kind]
        return self.does([event.seat], verb) + rest

    def event(self, hand: Hand, event: Happening) -> str:
        if event.kind == "knock":
            if hand.players == 2 and not hand.knock_shows_at_once:
                return f"{self.clause(event)}! {self.does([next_seat(event.seat, hand.lives)], 'get')} one last turn."
            return f"{self.clause(event)}! {hand.after_knock}"
        return f"{self.clause(event)}."

    def turn(self, hand: Hand, turn: Turn) -> str:
        is_seen = turn.action == "take" or turn.seat == PLAYER
        start = Happening(turn.action, turn.seat, turn.card if is_seen else None)
        if turn.throw is None:
            return self.event(hand, start)
        throws = "throw" if turn.seat == PLAYER else "throws"
        return f"{self.clause(start)} and {throws} {turn.throw.symbol}."

    def headline(self, hand: Hand, result: Result) -> str:
        """What ended the hand."""
        if hand.ending == "thirty_one":
            holders = [seat for seat, score in enumerate(result.scores) if score == 31]
            when = "" if hand.turns else " on the deal"
            return f"{self.does(holders, 'have')} 31{when}!"
        if hand.ending == "empty_stock":
            return "The stock ran out"
        if hand.knocker is None:
            return f"Nobody knocked in {len(hand.turns)} turns"
        return f"{self.does([hand.knocker], 'knock')} with {result.scores[hand.knocker]:g}"

    def _fates(self, hand: Hand, result: Result) -> list[str]:
        """A sentence for each group of seats that met the same fate for the same reason, the heaviest loss first."""
        groups = defaultdict(list)
        for seat, reason in enumerate(result.reasons):
            if reason and (reason.because or result.lost[seat]):
                groups[result.lost[seat], reason.because].append(seat)
        sentences = []
        for (lost, because), seats in sorted(groups.items(), reverse=True):
            lives = _LIVES.get(lost, f"{lost} lives")
            if not lost:
                fate = f"{self.does(seats, 'are')} safe"
            elif hand.ending == "thirty_one" and 1 < len(seats) == hand.players - 1:
                fate = f"Everyone else loses {lives}"
            elif len(seats) > 1:
                fate = f"{self.does(seats, 'each lose')} {lives}"
            else:
                fate = f"{self.does(seats, 'lose')} {lives}"
            sentences.append(sentence(f"{fate} {because}".strip()))
        return sentences

    def summary(self, hand: Hand, result: Result) -> str:
        """Who lost what, why, and where that leaves them."""
        if result.why_nobody_loses:
            return result.why_nobody_loses
        sentences = self._fates(hand, result)
        losers = [seat for seat, lost in enumerate(result.lost) if lost]
        for lives_left, place in ((BUS, "on the bus"), (0, "out")):
            seats = [seat for seat in losers if write_lives(result.lives_after[seat], hand.rules) == lives_left]
            if seats:
                sentences.append(f"{self.does(seats, 'are')} {place}.")
        return " ".join(sentences)

    def winner(self, seat: int) -> str:
        return f"{self.does([seat], 'win')}!"
