"""Says why the Hint's move is best. The network picks the move; this finds the facts of the position that favour it.

A set of cards here is a whole number with a bit for each. `js/hint/reasons.mjs` is the same logic for the ES module.
"""

from collections.abc import Sequence
from typing import NamedTuple

from scatlab.game.cards import DECK, VALUES, Card, score
from scatlab.game.position import Position
from scatlab.game.public import next_seat
from scatlab.hint.advice.phrases import PHRASES

CLOSE = 0.004  # a runner-up within this share of the best chance makes a close call
GOOD_SCORE, SAFE = 24, 0.85  # a player wonders why such a score does not knock; and such odds are not the reason
TARGETS = (31, 28, 25, 21, 17)
_JUST_UNDER_31 = 30.5
_SYMBOLS = [card.symbol for card in DECK]
_OVER = [[sum(1 << c for c in DECK if c.suit == suit and c.value > low) for low in range(32)] for suit in range(4)]


class Option(NamedTuple):
    value: float
    action: str  # a way to start the turn, or "throw"
    throw: Card | None = None  # for "take", the best throw after it


def _say(phrase: str, **facts: object) -> str:
    return PHRASES[phrase].format_map(facts)


def _odds(chance: float) -> str:
    if chance >= 0.925:
        return _say("nearly_always" if chance >= 0.975 else "in_twenty")
    return _say("in_ten", times=int(10 * chance + 0.5)) if chance >= 0.15 else _say("seldom")


def _twins(hand: Sequence[Card]) -> int:
    """The cards of the rank of the hand's pair, if it has one."""
    a, b, c = hand
    return 15 << (a & ~3) if a ^ b < 4 or a ^ c < 4 else 15 << (b & ~3) if b ^ c < 4 else 0


class _Explainer:
    def __init__(self, position: Position, options: Sequence[Option], safety: float) -> None:
        self.position = position
        self.options = options
        self.safety = safety
        self.hand = position.hand
        self.score = position.score
        self.trips = position.rules.trips
        self.fourth = position.drawn.card if position.drawn else position.pile[-1]
        self.stock = position.possible_stock()
        self.last_turn = position.knocker is not None
        following = next_seat(position.seat, position.lives)
        self.next_moves = following != position.knocker
        self.next_holds = position.known[following] if self.next_moves else []
        self.after = {card: score(self.kept(card), self.trips) for card in self.hand} | {self.fourth: self.score}

    def kept(self, throw: Card) -> list[Card]:
        return [self.fourth if card == throw else card for card in self.hand]

    def count_over(self, hand: Sequence[Card], points: float) -> int:
        """How many cards that may be in the stock would lift the hand over `points`, which is its score or more."""
        totals = [0, 0, 0, 0]
        (low, middle, high) = sorted(hand)
        for card in (middle, high) if low & 3 == middle & 3 == high & 3 else hand:
            totals[card & 3] += VALUES[card >> 2]
        cards = 0
        for suit, total in enumerate(totals):
            cards |= _OVER[suit][int(points) - total]
        if self.trips and self.trips > points:
            cards |= _twins(hand)
        return (cards & self.stock).bit_count()

    def outs(self, count: int) -> str:
        return _say("outs", count=count or "none", unseen=self.stock.bit_count())

    def are_few(self, count: int) -> bool:
        return 4 * count <= self.stock.bit_count()

    def wanted_for(self, card: Card) -> Card | None:
        """The highest card that the next player took and still holds, of those that go with this one."""
        matches = [held for held in self.next_holds if held & 3 == card & 3]
        twins = [held for held in self.next_holds if held >> 2 == card >> 2]
        return max(twins if self.trips and len(twins) == 2 else matches, default=None)

    def prospect(self, throw: Card, other: Card) -> str | None:
        """The score that this throw’s hand reaches more often than the other’s, weighed by the points it would gain."""
        ours = self.kept(throw)
        theirs = self.kept(other)
        least = self.after[other]
        lead = 0.0
        goal = 0
        outs = 0
        for target in TARGETS:
            points = _JUST_UNDER_31 if target == 31 else target - 1
            if points >= least and (count := self.count_over(ours, points)):
                weight = (count - self.count_over(theirs, points)) * (target - least)
                if weight > lead:
                    lead = weight
                    goal = target
                    outs = count
        if not outs:
            return None
        if goal < 31 and self.trips and outs == (_twins(ours) & self.stock).bit_count():
            return _say("nearer_trips", outs=self.outs(outs))
        return _say("nearer_31" if goal == 31 else "nearer", outs=self.outs(outs), target=goal)

    def edge(self, throw: Card, other: Card) -> str | None:
        """What speaks for a throw, against another that leaves as high a score."""
        taken = self.wanted_for(other)
        if taken is not None and (self.wanted_for(throw) is None or other.value > throw.value):
            return _say("starves", card=_SYMBOLS[other], taken=_SYMBOLS[taken])
        higher = other.value > throw.value
        card = _SYMBOLS[other]
        if self.last_turn:
            return _say("holds_back", card=card) if higher and self.next_moves else None
        return self.prospect(throw, other) or (_say("higher_cards", card=card) if higher else None)

    def but(self, throw: Card, other: Card) -> str:
        return _say("but", edge=self.edge(throw, other) or _say("rated"))

    def trips_note(self, throw: Card) -> str:
        return _say("trips") if self.trips and len({card >> 2 for card in self.kept(throw)}) == 1 else ""

    def throwing(self, throw: Card) -> str:
        card = _SYMBOLS[throw]
        after = self.after[throw]
        other = max([other for _, _, other in self.options[1:] if other is not None], key=self.after.__getitem__)
        most = self.after[other]
        if after < most:
            return _say("throw_less", card=card, after=after, most=most, why=self.but(throw, other))
        edge = self.edge(throw, other) if after == most else None
        if not edge and after == most == self.score and throw != self.fourth:
            edge = _say("rated_over", card=_SYMBOLS[other])
        why = _say("and", edge=edge) if edge else ""
        if after > self.score:
            return _say("throw_gain", card=card, score=self.score, after=after, why=self.trips_note(throw) + why)
        phrase = "throw_forced" if after < self.score else "throw_back" if throw == self.fourth else "throw_level"
        return _say(phrase, card=card, score=self.score, after=after, why=why)

    def taking(self, throw: Card) -> str:
        after = self.after[throw]
        phrase = "take_gain" if after > self.score else "take_level" if after == self.score else "take_loss"
        why = self.trips_note(throw) if after > self.score else self.but(throw, self.fourth)
        return _say(phrase, card=_SYMBOLS[self.fourth], throw=_SYMBOLS[throw], score=self.score, after=after, why=why)

    def best_take(self) -> tuple[float, Card]:
        """The highest score that the top discard gives, and the lowest throw that gives it."""
        throw = max(sorted(self.hand), key=self.after.__getitem__)
        return self.after[throw], throw

    def drawing(self) -> str:
        card = _SYMBOLS[self.fourth]
        (after, throw) = self.best_take()
        count = self.count_over(self.hand, max(after, self.score))
        if after <= self.score:
            return _say("stock" if count else "stock_stuck", card=card, score=self.score, outs=self.outs(count))
        if count:
            why = _say(
                "beats_open_take" if self.are_few(count) and not self.last_turn else "beats_take", outs=self.outs(count)
            )
        elif (taken := self.wanted_for(throw)) is not None:
            why = _say("take_feeds", card=_SYMBOLS[throw], taken=_SYMBOLS[taken])
        else:
            why = _say("rated_draw" if self.last_turn else "take_shows")
        return _say("stock_over_take", card=card, score=self.score, after=after, why=why)

    def knocking(self) -> str:
        after = self.best_take()[0]
        count = self.count_over(self.hand, self.score)
        why = ""
        if after > self.score:
            why = _say("over_take", card=_SYMBOLS[self.fourth], after=after)
        elif self.safety < SAFE and self.are_few(count):
            why = _say("hard_to_improve", outs=("only " if count else "") + self.outs(count))
        phrase = "knock_early" if self.position.round < 2 and self.score < 27 else "knock"
        return _say(phrase, score=self.score, odds=_odds(self.safety), why=why)

    def standing(self) -> str:
        count = self.count_over(self.hand, self.score)
        why = _say("draw_breaks") if self.position.rules.throw_back == "none" else ""
        return _say("pat", score=self.score, outs=self.outs(count), why=why)

    def has_rival_with(self, lives: int) -> bool:
        return any(count >= lives for seat, count in enumerate(self.position.lives) if seat != self.position.seat)

    def not_knocking(self) -> str:
        """Empty if nobody would wonder."""
        if self.last_turn:
            return _say("last_turn")
        best, runner_up = self.options[:2]
        gains = best.throw is not None and self.after[best.throw] > self.score
        if gains or (self.score < GOOD_SCORE and runner_up.action != "knock"):
            return ""
        if all(option.action != "knock" for option in self.options):
            return _say("no_knock_yet")
        odds = _odds(self.safety)
        lives = self.position.lives[self.position.seat]
        if self.safety < SAFE:
            fatal = _say("out_if_lowest") if lives <= self.position.rules.knock_penalty else ""
            return _say("wait_risky", score=self.score, odds=odds, why=_say("last_life") if lives == 1 else fatal)
        count = self.count_over(self.hand, _JUST_UNDER_31)
        penalty = self.position.rules.knock_penalty
        traps = self.score >= GOOD_SCORE and penalty > 1 and self.has_rival_with(penalty)
        phrase = "wait_for_31" if count else "wait_to_trap" if traps else "wait"
        return _say(phrase, score=self.score, odds=odds, outs=self.outs(count), lives=penalty)

    def close_call(self) -> str:
        best, (value, action, throw) = self.options[:2]
        if best.value - value > CLOSE * best.value:
            return ""
        card = throw if throw is not None and action == "throw" else self.fourth
        return _say("close", move=_say(f"name_{action}", card=_SYMBOLS[card]))

    def sentences(self) -> list[str]:
        _, action, throw = self.options[0]
        if throw is not None and self.after[throw] == 31:
            return [_say(f"{action}_31", card=_SYMBOLS[throw if action == "throw" else self.fourth])]
        if throw is not None and action == "throw":
            return [self.throwing(throw), self.close_call()]
        if action in ("knock", "pat"):
            return [self.knocking() if action == "knock" else self.standing(), self.close_call()]
        return [self.drawing() if throw is None else self.taking(throw), self.not_knocking(), self.close_call()]


def explain(position: Position, options: Sequence[Option], knock_safety: float) -> str:
    """The reason for the first of `options`, which are every legal move, best first."""
    return " ".join(filter(None, _Explainer(position, options, knock_safety).sentences()))
