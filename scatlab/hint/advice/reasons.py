"""Finds the facts of a position that speak for the Hint's move, and chooses the sentences that state them.

The network picks the move, so it cannot say why. Everything here is counted from the position, except the safety of a
knock. `js/hint/reasons.mjs` is the same logic for the export.
"""

from collections.abc import Sequence
from typing import NamedTuple

from scatlab.game.cards import DECK, Card, score
from scatlab.game.position import Position
from scatlab.game.public import next_seat
from scatlab.hint.advice.outs import Outs
from scatlab.hint.advice.wording import Facts

CLOSE = 0.004  # a runner-up within this share of the best chance makes a close call
GOOD_SCORE = 24  # from this score up, a player wonders why the advice is not to knock
GOOD_CARD = 7  # a player who refuses a card of this value is unlikely to collect its suit
SAFE = 0.85  # a knock that is safe less often than this is called risky
_NAMES = [str(card) for card in DECK]


class Option(NamedTuple):
    value: float
    action: str  # a way to start the turn, or "throw"
    throw: Card | None = None  # for "take", the best throw after it
    loses_life: float | None = None  # in this hand; an older model cannot say

    @property
    def move(self) -> str:
        """As an answer writes it."""
        if self.throw is not None and self.action == "throw":
            return f"throw {_NAMES[self.throw]}"
        return self.action


def _odds(safety: float) -> Facts:
    """The safety of a knock, and how it is put in words."""
    percent = int(100 * safety + 0.5)
    facts: Facts = {"knock_safety": percent / 100}
    if percent >= 98:
        return facts | {"odds": "nearly_always"}
    if percent >= 93:
        return facts | {"odds": "in_twenty"}
    if percent >= 15:
        return facts | {"odds": "in_ten", "times": (percent + 5) // 10}
    return facts | {"odds": "seldom"}


def _main_suit(hand: Sequence[Card]) -> int:
    totals = [0, 0, 0, 0]
    for card in hand:
        totals[card.suit] += card.value
    return totals.index(max(totals))


class _Explainer:
    """Each method that returns a bool adds a sentence if it has something to say, and tells whether it did."""

    def __init__(self, position: Position, options: Sequence[Option], safety: float) -> None:
        self.position = position
        self.rules = position.rules
        self.options = options
        self.safety = safety
        self.score = position.score
        # The fourth card is the one drawn, or else the top discard. To throw it is to keep the hand as it is.
        self.fourth = position.drawn.card if position.drawn else position.pile[-1]
        self.after = {card: score(self.kept(card), self.rules.trips) for card in position.hand}
        self.after[self.fourth] = self.score
        self.stock = position.possible_stock()
        self.unseen = self.stock.bit_count()
        self.next = next_seat(position.seat, position.lives)
        turns_left = self.rules.turn_limit - len(position.turns)
        self.next_moves = self.next != position.knocker and (position.knocker is not None or turns_left > 1)
        self.moves_again = position.knocker is None and turns_left > position.players
        best = options[0]
        card = best.throw if best.throw is not None and best.action == "throw" else self.fourth
        self.facts: Facts = {"sentences": [], "move": best.move, "score": self.score, "card": _NAMES[card]}

    def say(self, sentence: str, **facts: object) -> bool:
        self.facts["sentences"].append(sentence)
        self.facts.update(facts)
        return True

    # What can be seen and counted.

    def kept(self, throw: Card) -> list[Card]:
        return [self.fourth if card == throw else card for card in self.position.hand]

    def outs(self, throw: Card) -> Outs:
        return Outs(self.kept(throw), self.stock, self.rules.trips)

    def are_few(self, count: int) -> bool:
        return 4 * count <= self.unseen

    def greediest(self, throws: Sequence[Card]) -> Card:
        """The throw that leaves the highest score; between equals, the lowest card."""
        return max(sorted(throws), key=self.after.__getitem__)

    def prize(self) -> Facts:
        """Who would pay for a 31."""
        penalty = self.rules.knock_penalty
        if self.rules.thirty_one == "lowest":
            return {"prize": "lowest"}
        if self.rules.thirty_one == "knocker_pays" and self.position.knocker is not None and penalty > 1:
            return {"prize": "knocker_pays", "penalty": penalty}
        return {"prize": "others"}

    def chance_of_31(self, outs: Outs) -> Facts:
        return {"outs_31": outs.reaching(31), "unseen": self.unseen, **self.prize()}

    def wanted_for(self, card: Card) -> Card | None:
        """The highest card that the next player took and still holds, of those that go with this one."""
        held = self.position.known[self.next] if self.next_moves else []
        same_rank = [each for each in held if each.rank == card.rank]
        if self.rules.trips and len(same_rank) == 2:
            return max(same_rank)
        return max((each for each in held if each.suit == card.suit), default=None)

    def refused_in(self, suit: int) -> Card | None:
        """The highest card of a suit that the next player threw or left on the pile, since last taking one of it."""
        refused = []
        top = self.position.upcard
        for seat, action, _, throw in self.position.turns:
            if throw is None:
                continue
            if seat == self.next:
                if action == "stock":
                    refused.append(top)
                elif top.suit == suit:
                    refused = []
                refused.append(throw)
            top = throw
        return max((card for card in refused if card.suit == suit), default=None)

    # What speaks for a throw, against another that leaves at least as high a score.

    def starves(self, throw: Card, other: Card) -> bool:
        taken = self.wanted_for(other)
        if taken is None or (self.wanted_for(throw) is not None and other.value <= throw.value):
            return False
        return self.say("starves", other=_NAMES[other], taken=_NAMES[taken])

    def draws_better(self, throw: Card, other: Card) -> bool:
        """Names 31 if this hand reaches it more often. Otherwise names the score at which its lead is worth most."""
        if not self.moves_again:
            return False
        ours = self.outs(throw)
        theirs = self.outs(other)
        least = int(self.after[other])
        if least < 31 and ours.reaching(31) > theirs.reaching(31):
            return self.say("for_31", **self.chance_of_31(ours))
        target = 0
        best_lead = 0
        for each in range(30, least, -1):
            lead = (ours.reaching(each) - theirs.reaching(each)) * (each - least)
            if lead > best_lead:
                target = each
                best_lead = lead
        if not target:
            return False
        count = ours.reaching(target)
        if count == ours.to_trips():
            return self.say("for_trips", target_outs=count, unseen=self.unseen)
        other_outs = theirs.reaching(target)
        return self.say("for_target", target=target, target_outs=count, other_outs=other_outs, unseen=self.unseen)

    def keeps_pair(self, throw: Card, other: Card) -> bool:
        is_paired = [card.rank for card in self.kept(throw)].count(other.rank) == 2
        return is_paired and self.draws_better(throw, other)

    def keeps_higher(self, throw: Card, other: Card) -> bool:
        if self.moves_again and other.value > throw.value:
            return self.say("builds", other=_NAMES[other])
        if self.next_moves and other.value > throw.value:
            return self.say("holds_back", other=_NAMES[other])
        if self.rules.tie_break == "high_card" and other.rank > throw.rank and self.after[throw] == self.after[other]:
            return self.say("wins_ties", other=_NAMES[other])
        return False

    def is_unwanted(self, throw: Card, other: Card) -> bool:
        if not self.next_moves or self.wanted_for(throw) is not None:
            return False
        refused = self.refused_in(throw.suit)
        refused_other = self.refused_in(other.suit)
        if refused is None or refused.value < min(throw.value, GOOD_CARD):
            return False
        if refused_other is not None and refused_other.value >= refused.value:
            return False
        return self.say("unwanted", refused=_NAMES[refused])

    def leaves_contested_suit(self, throw: Card, other: Card) -> bool:
        suit = _main_suit(self.kept(other))
        if not self.moves_again or throw.suit != suit or _main_suit(self.kept(throw)) == suit:
            return False
        rivals = [cards for seat, cards in enumerate(self.position.known) if seat != self.position.seat]
        taken = [card for cards in rivals for card in cards if card.suit == suit]
        return bool(taken) and self.say("contested", taken=_NAMES[max(taken)])

    def misleads(self, throw: Card) -> bool:
        """What the throw tells the others. That matters only while they may still choose when to knock."""
        if not self.moves_again:
            return False
        kept = self.kept(throw)
        shown = self.position.known[self.position.seat]
        if throw in shown:
            return self.say("hides_card")
        if not self.position.drawn or self.position.drawn.action == "take":
            shown = [*shown, self.fourth]
        if any(card.suit == throw.suit and card in kept for card in shown):
            return self.say("looks_strong")
        return any(card.suit == throw.suit for card in kept) and self.say("hides_suit")

    def breaks_tie(self, throw: Card, other: Card) -> bool:
        """For two throws that leave the same score. The simplest fact comes first."""
        return (
            self.starves(throw, other)
            or self.keeps_pair(throw, other)
            or self.keeps_higher(throw, other)
            or self.draws_better(throw, other)
            or self.is_unwanted(throw, other)
        )

    def is_worth_points(self, throw: Card, other: Card) -> bool:
        """For a throw that leaves less than the other. The weightiest fact comes first."""
        return (
            self.starves(throw, other)
            or self.draws_better(throw, other)
            or self.keeps_higher(throw, other)
            or self.is_unwanted(throw, other)
            or self.leaves_contested_suit(throw, other)
            or self.misleads(throw)
        )

    # What speaks against a take that gains points, or against a draw.

    def take_feeds(self, throw: Card) -> bool:
        taken = self.wanted_for(throw)
        return taken is not None and self.say("take_feeds", other=_NAMES[throw], taken=_NAMES[taken])

    def take_gives_away(self, throw: Card) -> bool:
        if self.moves_again:
            return self.say("take_shows")
        return self.next_moves and self.say("take_hands_on", other=_NAMES[throw])

    def hard_to_improve(self) -> bool:
        count = self.outs(self.fourth).over(self.score)
        if not count:
            return self.say("no_outs")
        return self.are_few(count) and self.say("few_outs", outs=count, unseen=self.unseen)

    def against_drawing(self) -> None:
        if self.rules.throw_back == "none":
            self.say("draw_breaks")
        elif not self.hard_to_improve() and self.next_moves:
            self.say("no_new_card")

    # The moves.

    def gain_sentence(self, action: str, throw: Card) -> str:
        is_trips = self.rules.trips and len({card.rank for card in self.kept(throw)}) == 1
        return f"{action}_trips" if is_trips else f"{action}_gain"

    def throwing(self, throw: Card) -> None:
        after = self.after[throw]
        other = self.greediest([card for card in self.position.throws() if card != throw])
        self.facts |= {"throw": _NAMES[throw], "after": after}
        if after < self.after[other]:
            self.say("throw_less", other=_NAMES[other], other_score=self.after[other])
            self.is_worth_points(throw, other)
            return
        if after > self.score:
            self.say(self.gain_sentence("throw", throw))
        elif after < self.score:
            self.say("throw_forced")
        else:
            self.say("throw_back" if throw == self.fourth else "throw_level")
        if after == self.after[other]:
            self.breaks_tie(throw, other)

    def taking(self, throw: Card) -> None:
        after = self.after[throw]
        self.facts |= {"throw": _NAMES[throw], "after": after}
        if throw == self.fourth:
            self.say("take_back")
        elif after > self.score:
            self.say(self.gain_sentence("take", throw))
        else:
            self.say("take_level" if after == self.score else "take_loss")
        other = self.greediest(self.position.hand)
        if self.after[other] > max(after, self.score):
            self.say("passes_throw", other=_NAMES[other], other_score=self.after[other])
            self.is_worth_points(throw, other)
        elif throw == self.fourth or (after <= self.score and not self.is_worth_taking(throw)):
            self.against_drawing()

    def is_worth_taking(self, throw: Card) -> bool:
        """For a take that gains no points, against the hand as it is."""
        return (
            self.draws_better(throw, self.fourth)
            or self.keeps_higher(throw, self.fourth)
            or self.leaves_contested_suit(throw, self.fourth)
            or self.feints(throw)
            or (self.after[throw] < self.score and self.misleads(throw))
        )

    def feints(self, throw: Card) -> bool:
        is_stray = self.fourth.suit != _main_suit(self.kept(throw)) and self.after[throw] < 30
        return self.moves_again and is_stray and self.say("feints")

    def drawing(self) -> None:
        throw = self.greediest(self.position.hand)
        by_take = self.after[throw]
        outs = self.outs(self.fourth)
        if by_take <= self.score:
            count = outs.over(self.score)
            self.say("stock" if count else "stock_stuck", outs=count, unseen=self.unseen)
            return
        self.say("stock_over_take", other_score=by_take)
        better = outs.over(by_take)
        if outs.reaching(31) and by_take < 31 and self.are_few(better):
            self.say("for_31", **self.chance_of_31(outs))
        elif better:
            self.say("for_more", better_outs=better, unseen=self.unseen)
        if self.take_feeds(throw):
            return
        if not better or (self.moves_again and self.are_few(better)):
            self.take_gives_away(throw)

    def knocking(self) -> None:
        is_early = self.position.round < 2 and self.score < 27
        self.say("knock_early" if is_early else "knock", **_odds(self.safety))
        by_take = self.after[self.greediest(self.position.hand)]
        if by_take > self.score:
            self.say("no_time" if self.moves_again and by_take < 31 else "passes_take", other_score=by_take)
        elif self.safety < SAFE:
            self.hard_to_improve()
        if self.position.knock_shows_at_once:
            self.say("shows_at_once")

    def standing(self) -> None:
        self.say("pat")
        throw = self.greediest(self.position.hand)
        if self.after[throw] <= self.score:
            self.against_drawing()
            return
        self.say("passes_take", other_score=self.after[throw])
        if not self.take_feeds(throw):
            self.take_gives_away(throw)

    def not_knocking(self) -> None:
        """Says nothing if nobody would wonder."""
        best, runner_up = self.options[:2]
        throw = self.fourth if best.throw is None else best.throw
        if self.position.knocker is not None:
            self.say("last_turn")
        elif self.after[throw] > self.score or (self.score < GOOD_SCORE and runner_up.action != "knock"):
            return
        elif self.position.why_not_action("knock", self.score):
            self.say("no_knock_yet")
        elif self.safety < SAFE and not (runner_up.action == "knock" and self.is_close()):
            self.too_risky()
        elif "for_31" not in self.facts["sentences"]:
            self.worth_waiting(throw, draws=best.action == "stock")

    def too_risky(self) -> None:
        lives = self.position.lives[self.position.seat]
        if lives == 1:
            self.say("wait_last_life", **_odds(self.safety))
        elif lives <= self.rules.knock_penalty:
            self.say("wait_or_out", **_odds(self.safety))
        else:
            self.say("wait_risky", **_odds(self.safety))

    def worth_waiting(self, throw: Card, draws: bool) -> None:
        outs = self.outs(throw)
        penalty = self.rules.knock_penalty
        rivals_lives = [lives for seat, lives in enumerate(self.position.lives) if seat != self.position.seat]
        can_trap = self.moves_again and penalty > 1 and max(rivals_lives) >= penalty
        odds = _odds(self.safety)
        if outs.reaching(31) and (draws or self.moves_again):
            self.say("wait_for_31", **self.chance_of_31(outs), **odds)
        elif can_trap and self.score >= GOOD_SCORE:
            self.say("wait_to_trap", penalty=penalty, **odds)
        elif draws and outs.over(self.score):
            self.say("wait_for_more", **odds)

    def is_close(self) -> bool:
        best, runner_up = self.options[:2]
        return best.value - runner_up.value <= CLOSE * best.value

    def close_call(self) -> None:
        if self.is_close():
            self.say("close_call", runner_up=self.options[1].move)

    def explain(self) -> Facts:
        _, action, throw = self.options[0]
        if throw is not None and self.after[throw] == 31:
            self.say(f"{action}_31", throw=_NAMES[throw], after=31, **self.prize())
            return self.facts
        if action == "knock":
            self.knocking()
        elif action == "pat":
            self.standing()
        elif throw is None:
            self.drawing()
            self.not_knocking()
        elif action == "take":
            self.taking(throw)
            self.not_knocking()
        else:
            self.throwing(throw)
        self.close_call()
        return self.facts


def find_facts(position: Position, options: Sequence[Option], knock_safety: float) -> Facts:
    """The facts behind the first of `options`, which are every legal move, best first."""
    return _Explainer(position, options, knock_safety).explain()
