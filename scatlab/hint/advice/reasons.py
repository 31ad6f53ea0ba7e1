"""Chooses the move to advise from a model's values, and the one or two sentences that say why.

The advice is the best move that can be explained. A move that looks odd needs a cause that a player can check, and that
cause is said first. One that has none pays only by misleading the others, and the Hint advises no such bluff.

A model that predicts outcomes never prefers such a move, since `net/manners.py` holds it to the same rules. Older
models and the expert can. `js/hint/reasons.mjs` is the same logic for the export.
"""

from collections.abc import Sequence
from typing import NamedTuple

from scatlab.game.cards import DECK, Card, score
from scatlab.game.position import Position
from scatlab.game.public import next_seat
from scatlab.hint.advice.outs import Outs
from scatlab.hint.advice.wording import Facts
from scatlab.hint.net.manners import ALIKE_CARDS, GOOD_HAND, GOOD_SCORE, LEAST_LEAD

GREAT_SCORE = 28  # from this score up, a knock seldom fails
CLEAR_RISK = 5  # in percent
_NAMES = [str(card) for card in DECK]


class RatedMove(NamedTuple):
    value: float  # the chance of winning the game
    action: str  # a way to start the turn, or "throw"
    throw: Card | None = None  # for "take", the throw that follows
    loses_life: float | None = None  # the chance of losing a life in this hand, if the model can say

    @property
    def move(self) -> str:
        """As an answer writes it."""
        if self.throw is not None and self.action == "throw":
            return f"throw {_NAMES[self.throw]}"
        return self.action


class Advice(NamedTuple):
    options: list[RatedMove]  # every legal move, with the advised one first
    facts: Facts


def ten_thousandths(chance: float) -> int:
    """A chance as an answer writes it. Halves round up, as they do in JavaScript."""
    return int(min(max(chance, 0.0), 1.0) * 10_000 + 0.5)


def _percent(chance: float) -> int:
    """An estimate is never said to be 0% or 100%."""
    return min(max((ten_thousandths(chance) + 50) // 100, 1), 99)


def _risks(knock: RatedMove, other: RatedMove) -> Facts:
    if knock.loses_life is None or other.loses_life is None:
        return {}
    return {"knock_risk": _percent(knock.loses_life), "risk": _percent(other.loses_life)}


def _say(sentence: str, **facts: object) -> Facts:
    return {"sentences": [sentence], **facts}


def _then(cause: Facts | None, move: Facts) -> Facts | None:
    """A cause, and then the move. Without a cause there is nothing to say."""
    return cause and cause | move | {"sentences": cause["sentences"] + move["sentences"]}


class _Explainer:
    """A method that returns facts gives None if the position does not bear its sentence out."""

    def __init__(self, position: Position, moves: Sequence[RatedMove]) -> None:
        self.position = position
        self.rules = position.rules
        self.moves = moves
        self.score = position.score
        # The fourth card is the one drawn, or else the top discard. To throw it is to keep the hand as it is.
        self.fourth = position.drawn.card if position.drawn else position.pile[-1]
        self.after = {card: score(self.kept(card), self.rules.trips) for card in position.hand}
        self.after[self.fourth] = self.score
        # What a player expects: the throw that leaves the highest score, and between equals the lowest card.
        self.expected = max(sorted(move.throw for move in moves if move.throw is not None), key=self.after.__getitem__)
        self.next = next_seat(position.seat, position.lives)
        turns_left = self.rules.turn_limit - len(position.turns)
        self.next_moves = self.next != position.knocker and (position.knocker is not None or turns_left > 1)
        self.moves_again = position.knocker is None and turns_left > position.players

    # What can be seen and counted.

    def kept(self, throw: Card) -> list[Card]:
        return [self.fourth if card == throw else card for card in self.position.hand]

    def left_by(self, move: RatedMove) -> float:
        return self.score if move.throw is None else self.after[move.throw]

    def outs(self, throw: Card) -> Outs:
        return Outs(self.kept(throw), self.position.possible_stock(), self.rules.trips)

    def wanted_for(self, card: Card) -> Card | None:
        """The highest card that the next player took and still holds, of those that go with this one."""
        held = self.position.known[self.next] if self.next_moves else []
        same_rank = [each for each in held if each.rank == card.rank]
        if self.rules.trips and len(same_rank) == 2:
            return max(same_rank)
        return max((each for each in held if each.suit == card.suit), default=None)

    # Why to throw one card and keep the other.

    def draws_better(self, throw: Card, other: Card) -> Facts | None:
        """The other card is higher, or goes with a card that is kept."""
        rest = [card for card in self.kept(throw) if card != other]
        is_suited = other.suit != throw.suit and any(card.suit == other.suit for card in rest)
        is_paired = self.rules.trips and other.rank != throw.rank and any(card.rank == other.rank for card in rest)
        if not (self.moves_again and (is_suited or is_paired or other.value > throw.value)):
            return None
        ours = self.outs(throw)
        if self.rules.thirty_one != "lowest" and ours.reaching(31) > self.outs(other).reaching(31):
            return _say("for_31")
        return _say("for_trips" if is_paired and ours.to_trips() else "builds", other=_NAMES[other])

    def why_throw(self, throw: Card) -> Facts | None:
        other = self.expected
        is_higher = other.value > throw.value
        taken = self.wanted_for(other)
        if taken is not None and (is_higher or self.wanted_for(throw) is None):
            return _say("starves", other=_NAMES[other], taken=_NAMES[taken])
        if (builds := self.draws_better(throw, other)) or not self.next_moves:
            return builds
        if is_higher:
            return _say("holds_back", other=_NAMES[other])
        # The model reads from the next player's moves which suit is the safer to hand on.
        costs_little = self.after[throw] == self.after[other] or self.after[other] < GOOD_HAND
        is_safer = costs_little and throw.suit != other.suit and self.wanted_for(throw) is None
        return _say("safer_suit", other=_NAMES[other]) if is_safer else None

    def looks_odd(self, throw: Card) -> bool:
        alike = 0 if throw.suit == self.expected.suit else ALIKE_CARDS
        return self.after[throw] < self.after[self.expected] or throw.value > self.expected.value + alike

    # Why to pass up a discard that gains points, or a draw, or a knock.

    def take_feeds(self) -> Facts | None:
        return _say("take_feeds", other=_NAMES[self.expected]) if self.next_moves else None

    def plays_for_31(self) -> Facts | None:
        return _say("for_31") if self.rules.thirty_one != "lowest" and self.outs(self.fourth).reaching(31) else None

    def why_not_take(self) -> Facts | None:
        by_take = self.after[self.expected]
        better = self.outs(self.fourth).over(by_take)
        if 4 * better <= self.position.possible_stock().bit_count():
            if for_31 := self.plays_for_31():
                return for_31
            if self.wanted_for(self.expected) is not None:
                return self.take_feeds()
        return _say("for_more", other_score=by_take) if better else self.take_feeds()

    def why_not_draw(self, after: float) -> Facts | None:
        if self.rules.throw_back == "none":
            return _say("draw_breaks")
        return _say("draw_feeds") if self.next_moves and after == self.score >= GOOD_SCORE else None

    def why_not_knock(self, draw: RatedMove) -> Facts | None:
        """Waiting must cost the player fewer lives, or else cost the others more. The risks tell which."""
        knock = next((move for move in self.moves if move.action == "knock"), None)
        if knock is None or self.score < GOOD_SCORE:
            return None
        risks = _risks(knock, draw)
        extra_risk = risks["knock_risk"] - risks["risk"] if risks else 0
        if extra_risk < CLEAR_RISK and self.position.players > 2 and (for_31 := self.plays_for_31()):
            return for_31
        if extra_risk > 0:
            return _say("wait_risky", **risks)
        own_lives = self.position.lives[self.position.seat]
        cost = min(self.rules.knock_penalty, own_lives)
        costs_more = self.score < GREAT_SCORE
        if risks:
            costs_more = risks["knock_risk"] >= CLEAR_RISK and cost * risks["knock_risk"] > risks["risk"]
        if cost > 1 and costs_more:
            return _say("wait_penalty", penalty=cost)
        most_lives = max(lives for seat, lives in enumerate(self.position.lives) if seat != self.position.seat)
        penalty = min(self.rules.knock_penalty, most_lives)
        return _say("wait_to_trap", penalty=penalty) if self.moves_again and penalty > 1 else None

    # The moves.

    def throwing(self, throw: Card) -> Facts | None:
        after = self.after[throw]
        facts = {"throw": _NAMES[throw], "after": after}
        if after == 31:
            return _say("throw_31", **facts)
        if after < self.after[self.expected]:
            return _then(self.why_throw(throw), _say("so_throw", **facts, other_score=self.after[self.expected]))
        plain = _say("throw_gain" if after > self.score else "throw_spare", **facts)
        return _then(self.why_throw(throw), plain) if self.looks_odd(throw) else plain

    def taking(self, throw: Card) -> Facts | None:
        after = self.after[throw]
        facts = {"throw": _NAMES[throw], "after": after}
        if after == 31:
            return _say("take_31", **facts)
        cause = None
        if self.looks_odd(throw) and not (cause := self.why_throw(throw)):
            return None
        if after <= self.score:
            cause = self.draws_better(throw, self.fourth) or self.why_not_draw(after)
        elif not cause:
            return _say("take_gain", **facts)
        return _then(cause, _say("so_take", **facts))

    def drawing(self, draw: RatedMove) -> Facts | None:
        if self.after[self.expected] > self.score:
            return _then(self.why_not_take(), _say("so_stock"))
        return _then(self.why_not_knock(draw), _say("so_stock")) or _say("stock")

    def standing(self) -> Facts | None:
        if self.after[self.expected] > self.score:
            return _then(self.take_feeds(), _say("pat"))
        return _then(self.why_not_draw(self.score), _say("pat")) or _say("pat")

    def knocking(self, knock: RatedMove) -> Facts:
        risks = _risks(knock, next(move for move in self.moves if move is not knock))
        return _say("knock", **risks) if risks and risks["knock_risk"] < risks["risk"] else _say("knock_now")

    def wastes_points(self, move: RatedMove) -> bool:
        """Whether it passes up a 31, or gives up points of a made hand for next to nothing."""
        most = self.after[self.expected] if self.position.drawn else max(self.after[self.expected], self.score)
        if most == 31:
            return self.left_by(move) < 31
        if move.throw is None or most < GOOD_HAND or self.left_by(move) == most:
            return False
        keeps = next(other for other in self.moves if other.throw is None or self.left_by(other) == most)
        return ten_thousandths(move.value) - ten_thousandths(keeps.value) <= LEAST_LEAD

    def explain(self, move: RatedMove) -> Facts | None:
        """None for a move that is not to be advised."""
        if self.wastes_points(move):
            return None
        if move.throw is not None:
            return self.throwing(move.throw) if self.position.drawn else self.taking(move.throw)
        if move.action == "knock":
            return self.knocking(move)
        return self.standing() if move.action == "pat" else self.drawing(move)


def advise(position: Position, moves: Sequence[RatedMove]) -> Advice:
    """`moves` are all the legal ones, best first, with a take for each throw that could follow it.

    A move that is passed over is given the value of the advised one, since the Hint does not count on its extra gain.
    """
    explainer = _Explainer(position, moves)
    # Only the model's own choice may look odd. The expected throw can always be explained, and so can either the take
    # with it or a draw.
    best = moves[0]
    candidates = (move for move in moves if move is best or move.throw is None or not explainer.looks_odd(move.throw))
    advised, facts = next((move, facts) for move in candidates if (facts := explainer.explain(move)))
    options = {advised.move: advised}
    for move in moves:
        if move.move not in options:
            options[move.move] = move._replace(value=advised.value) if move.value > advised.value else move
    card = advised.throw if advised.throw is not None and position.drawn else explainer.fourth
    facts |= {"move": advised.move, "score": position.score, "card": _NAMES[card]}
    return Advice(list(options.values()), facts)
