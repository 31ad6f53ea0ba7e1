"""Checks the network's move by search: reads the other hands, and plays each close move out on the same deals.

The expert and `exploit` are both this search. They differ only in what they take the other players to be.
"""

import copy
import threading
import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from scatlab.engine.jit import entry
from scatlab.engine.lanes import Policy
from scatlab.engine.layout import DRAWN, VIEW, Array, new_record
from scatlab.game.position import Position
from scatlab.game.public import PublicHand
from scatlab.hint.net.equity import chance_after
from scatlab.hint.net.judge import Judge, Judgement
from scatlab.hint.net.model import Model
from scatlab.hint.net.player import hint_policy, new_player
from scatlab.search.hidden_hands import HiddenHands
from scatlab.search.questions import Questioner
from scatlab.search.reading import Reading
from scatlab.search.rollouts import Rollouts, legal_moves, mean_and_error

# A move is played out unless the network says that it costs more than this share of what a life is worth.
_CLOSE = 0.4
_FIRST_DEALS = 128  # each later round of a search doubles the deals
# A move is dropped when, even with _SURE standard errors in its favour, it beats the leader by a negligible share of
# what a life is worth.
_SURE = 2.0
_NEGLIGIBLE = 0.01
_LEAD = 1.0  # the network's move is left only for one that leads it by this many
_TIE_BREAK = 1e-9
_per_thread = threading.local()


@entry
def _fill_chances(views: Array, equities: Array, lives: Array, seat: int, chances: Array) -> None:
    view = views[0]
    for row in range(len(lives)):
        for other in range(view.seats):
            view.lives[other, 0] = lives[row, other]
        chances[row] = chance_after(equities[0], view, 0, seat, 0)


def chances_after(model: Model, hand: PublicHand, seat: int, lives: Array) -> Array:
    """The seat's chance of winning among equals if the hand leaves these lives, which are by seat on the last axis."""
    if not hasattr(_per_thread, "views"):  # making one takes far longer than the rest
        _per_thread.views = new_record(VIEW)
    views = _per_thread.views
    views["seats"] = len(hand.lives)
    views["dealer"] = hand.dealer
    rows = np.ascontiguousarray(lives, "u1").reshape(-1, len(hand.lives))
    chances = np.empty(len(rows))
    _fill_chances(views, model.equity, rows, seat, chances)
    return chances.reshape(lives.shape[:-1])


def hand_generator(hand: PublicHand, *more: int) -> np.random.Generator:
    """Chance that is fixed by the public turns and by `more`, whichever stock draws the turns show."""
    turns = [(turn.action, turn.throw) for turn in hand.turns]
    return np.random.default_rng([zlib.crc32(repr((hand.lives, hand.upcard, turns)).encode()), *more])


def _places(position: Position, move: str) -> range:
    """Which of a judgement's throws stand for a move. Before a draw they mean "take, and throw this"."""
    may_pat = not position.drawn and "pat" in position.actions()
    if move == "take":
        return range(DRAWN if may_pat else DRAWN + 1)
    place = DRAWN if move == "pat" else legal_moves(position)[move]
    return range(place, place + 1)


def _by_move(position: Position, judgement: Judgement) -> dict[str, tuple[float, float | None]]:
    """The value and the risk of each legal move, by its name."""
    throws = list(zip(judgement.throws, judgement.throw_risks, strict=True))
    starts = {"stock": [(judgement.stock, judgement.stock_risk)], "knock": [(judgement.knock, judgement.knock_risk)]}
    rated = {}
    for move in legal_moves(position):
        ways = starts.get(move) or [throws[place] for place in _places(position, move)]
        rated[move] = max(((value, risk) for value, risk in ways if value is not None), key=lambda way: way[0])
    return rated


def move_values(position: Position, judgement: Judgement) -> dict[str, float]:
    return {move: value for move, (value, _) in _by_move(position, judgement).items()}


class Verdict(NamedTuple):
    move: str
    network_move: str
    values: dict[str, float]  # the chance of winning the game after each legal move; `move` has the highest
    network: Judgement
    risks: dict[str, float]  # of the moves that were played out

    def judgement(self, position: Position) -> Judgement:
        """In the form that the network gives. A move that was not played out keeps its distance from the network's."""
        before = _by_move(position, self.network)

        def shifted(move: str, value: float | None, risk: float | None) -> tuple[float | None, float | None]:
            if value is None or move not in before:
                return value, risk
            anchor = move if move in self.risks else self.network_move
            if risk is not None and self.risks:
                risk = min(max(risk - (before[anchor][1] or 0) + self.risks[anchor], 0.0), 1.0)
            return value - before[move][0] + self.values[move], risk

        network = self.network
        throws = list(network.throws)
        risks = list(network.throw_risks)
        for move in before.keys() - {"stock", "knock"}:
            for place in _places(position, move):
                throws[place], risks[place] = shifted(move, throws[place], risks[place])
        stock, stock_risk = shifted("stock", network.stock, network.stock_risk)
        knock, knock_risk = shifted("knock", network.knock, network.knock_risk)
        return Judgement(throws, stock, knock, risks, stock_risk, knock_risk)


class Search:
    """`field` plays the other seats in rollouts, and the Hint plays the searcher's later moves. For one thread."""

    def __init__(self, model: Model, field: Policy, most_deals: int) -> None:
        self.questioner = Questioner()
        self._model = model
        self._field = field
        self._most_deals = most_deals
        self._judge = Judge(model)
        self._hint = hint_policy("hint", new_player(model.network))
        self._table: object = None
        self._last_read: object = None

    def verdict(self, position: Position, readings: Sequence[Reading], seed: int = 0) -> Verdict:
        """`readings` says by seat how to read the other players' moves. The same arguments give the same verdict."""
        network = self._judge(position)
        values = move_values(position, network)
        moves = sorted(values, key=values.__getitem__, reverse=True)
        first = moves[0]
        stake = self._stake(position)
        close = [move for move in moves if values[first] - values[move] < _CLOSE * stake]
        if len(close) < 2:
            return Verdict(first, first, values, network, {})
        random = hand_generator(position, seed, *sorted(position.hand), 1 + bool(position.drawn))
        level, leads, risks = self._race(self._hidden_hands(position, readings, seed, random), close, stake, random)
        found = {move: level + value - values[first] for move, value in values.items()}
        for move, (lead, error) in leads.items():
            found[move] = level + (lead if lead > _LEAD * error else min(lead, -_TIE_BREAK))
        return Verdict(max(moves, key=found.__getitem__), first, found, network, risks)

    def play_out(self, position: Position, moves: Sequence[str], deals: Array) -> Array:
        """Everyone's lives after the hand, by deal, move and seat."""
        table = (position.rules, len(position.lives), position.seat)
        if table != self._table:
            self._table = table
            policies = [self._field] * len(position.lives)
            policies[position.seat] = self._hint
            self._rollouts = Rollouts(position.rules, policies)
        return self._rollouts.play(position, moves, deals)

    def _hidden_hands(
        self, position: Position, readings: Sequence[Reading], seed: int, random: np.random.Generator
    ) -> HiddenHands:
        """The hands are read as they were before the draw, so that one reading serves both moves of a turn."""
        public = (position.rules, position.lives, position.dealer, position.upcard, position.turns)
        asked = (public, position.hand, readings, seed)
        if asked != self._last_read:
            before = copy.copy(position)
            before.drawn = None
            chance = hand_generator(position, seed, *sorted(position.hand))
            self._hidden = HiddenHands(before, readings, self.questioner, chance)
            self._last_read = asked
        if not position.drawn:
            return self._hidden
        return self._hidden.after_draw(position, random) or HiddenHands(position, readings, self.questioner, random)

    def _stake(self, position: Position) -> float:
        """What one life is worth to the seat to move."""
        lives = np.array([position.lives, position.lives])
        lives[1, position.seat] -= 1
        kept, lost = chances_after(self._model, position, position.seat, lives)
        return float(kept - lost)

    def _race(
        self, hidden: HiddenHands, moves: list[str], stake: float, random: np.random.Generator
    ) -> tuple[float, dict[str, tuple[float, float]], dict[str, float]]:
        """The value of the first move, each other move's lead over it with the standard error, and each one's risk.

        The moves are played on ever more deals, and drop out as they fall behind.
        """
        position = hidden.position
        chances = np.zeros((0, len(moves)))
        weights = np.zeros(0)
        losses = dict.fromkeys(moves, 0.0)
        risks = {}
        leads: dict[str, tuple[float, float]] = {}
        while True:
            deals = hidden.deal(len(weights) or _FIRST_DEALS, random)
            lives = self.play_out(position, moves, deals)
            chances = np.concatenate([chances, chances_after(self._model, position, position.seat, lives)])
            weights = np.concatenate([weights, deals["weight"]])
            lost = deals["weight"] @ (lives[..., position.seat] < position.lives[position.seat])
            for move, weight in zip(moves, lost, strict=True):
                losses[move] += weight
                risks[move] = float(losses[move] / weights.sum())
            lead, error = mean_and_error(chances - chances[:, :1], weights)
            leads |= {move: (float(lead[index]), float(error[index])) for index, move in enumerate(moves) if index}
            leader = lead.argmax()
            trail, trail_error = mean_and_error(chances[:, [leader]] - chances, weights)
            in_race = _SURE * trail_error - trail > _NEGLIGIBLE * stake
            in_race[leader] = True
            if in_race.sum() == 1 or len(weights) >= self._most_deals:
                return float(np.average(chances[:, 0], weights=weights)), leads, risks
            in_race[0] = True  # every lead is measured from the network's move
            moves = [move for move, stays in zip(moves, in_race, strict=True) if stays]
            chances = chances[:, in_race]
