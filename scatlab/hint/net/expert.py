"""The expert: the Hint's search, for a player who is not told how its opponents play.

It takes each opponent to be one of several kinds of player, and weighs the kinds by that opponent's moves.
"""

import zlib
from collections.abc import Mapping, Sequence

import numpy as np

from scatlab.agents.builtin.card import card_agent
from scatlab.agents.builtin.parts import PRESETS
from scatlab.engine.lanes import Policy
from scatlab.engine.layout import Array
from scatlab.engine.mixture import mixture
from scatlab.engine.ranges import EVERY_CARD, Reading, card_bits, read_range
from scatlab.game.cards import Card
from scatlab.game.position import Position
from scatlab.game.public import PublicHand
from scatlab.hint.net.judge import Judgement
from scatlab.hint.net.model import Model
from scatlab.hint.net.player import hint_policy, new_player
from scatlab.hint.net.search import Search, Verdict

# The kinds of opponent, with the chance of each before it has made a move. First come Hints, by their slack.
_HINTS = {0.02: 0.45, 0.15: 0.10}
_CARD = 0.08
_RULE_AGENTS = (
    ("tips", {}, 0.06),
    ("suit-commit", {}, 0.03),
    ("opponent-aware", {}, 0.04),
    ("threshold", {"knock": 17}, 0.02),
    ("threshold", {"knock": 21}, 0.04),
    ("threshold", {"knock": 23}, 0.04),
    ("threshold", {"knock": 25}, 0.04),
    ("threshold", {"knock": 27}, 0.05),
    ("threshold", {"knock": 30}, 0.03),
    ("random", {}, 0.02),
)
_SLIP = 0.02  # nobody plays exactly like any of them
_DOUBT = 0.02  # after each hand, this share of the belief about a player goes back to how it began
_HANDS_READ = 2000
_MOST_DEALS = 1024

Beliefs = Mapping[int, Array]  # by seat, the chance of each kind of player


def _kinds(model: Model) -> list[tuple[Policy, float]]:
    kinds = [(hint_policy("hint", new_player(model.network, slack)), chance) for slack, chance in _HINTS.items()]
    kinds.append((card_agent(model.card).policy(), _CARD))
    kinds += [(PRESETS[name].build(name, given).policy(), chance) for name, given, chance in _RULE_AGENTS]
    return kinds


def _generator(hand: PublicHand, cards: Sequence[Card]) -> np.random.Generator:
    """The same position always gets the same rollouts, whichever of its own stock draws it lists."""
    turns = [(turn.action, turn.throw) for turn in hand.turns]
    return np.random.default_rng(zlib.crc32(repr((hand.lives, hand.upcard, turns, sorted(cards))).encode()))


class Expert:
    """For one thread at a time."""

    def __init__(self, model: Model) -> None:
        policies, chances = zip(*_kinds(model), strict=True)
        self._anyone = mixture("any player", policies)
        self._stranger = np.array(chances)
        self._search = Search(model, self._anyone, _MOST_DEALS)

    def __call__(self, position: Position) -> Judgement:
        """The value of every legal move, against strangers."""
        return self.verdict(position, {}).judgement(position)

    def verdict(self, position: Position, beliefs: Beliefs) -> Verdict:
        readings = [self._reading(beliefs.get(seat, self._stranger)) for seat in range(len(position.lives))]
        return self._search.verdict(position, readings, _generator(position, position.hand))

    def beliefs_after(self, beliefs: Beliefs, hand: PublicHand, shown: Mapping[int, Sequence[Card]]) -> Beliefs:
        """Learns from a finished hand. `shown` has the cards that each opponent showed at its end."""
        learnt = dict(beliefs)
        for seat, cards in shown.items():
            reading = self._reading(beliefs.get(seat, self._stranger))
            not_held = EVERY_CARD & ~card_bits(cards)
            found = read_range(hand, seat, not_held, reading, self._search.questioner, _generator(hand, cards))
            if len(found.entries):
                learnt[seat] = (1 - _DOUBT) * self._anyone.chances(found.entries) + _DOUBT * self._stranger
        return learnt

    def _reading(self, chances: Array) -> Reading:
        return Reading(self._anyone, _SLIP, _HANDS_READ, probes=False, first_memory=self._anyone.first_memory(chances))
