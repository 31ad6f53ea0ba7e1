"""The expert: the Hint's search, for a player who is not told how its opponents play.

It takes each opponent to be one of several kinds of player, and weighs the kinds by that opponent's moves.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from scatlab.agents.builtin.card import card_agent
from scatlab.agents.builtin.parts import PRESETS
from scatlab.agents.user.plain import PlainForm, View
from scatlab.engine.lanes import Policy
from scatlab.engine.layout import Array
from scatlab.game.past_hand import PastHand
from scatlab.game.position import Position
from scatlab.game.public import PublicHand
from scatlab.game.records import read_position
from scatlab.game.rules import Rules
from scatlab.hint.agents.search import Search, Verdict, hand_generator
from scatlab.hint.net.judge import Judgement
from scatlab.hint.net.model import Model
from scatlab.hint.net.player import hint_policy, new_player
from scatlab.search.mixture import Mixture, mixture
from scatlab.search.reading import EVERY_CARD, Reading, card_bits, read_range

# The kinds of opponent, with the chance of each before it has made a move. First come Hints, by their slack.
_HINTS = {0.0: 0.2, 0.03: 0.25, 0.15: 0.1}
_CARD = 0.08
_RULE_AGENTS: tuple[tuple[str, dict[str, float], float], ...] = (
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
SLIP = 0.005  # nobody plays exactly like any of them
_DOUBT = 0.02  # after each hand, this share of the belief about a player goes back to how it began
_HANDS_READ = 2000
_MOST_DEALS = 512

Beliefs = Mapping[int, Array]  # by seat, the chance of each kind of player


def any_player(model: Model) -> tuple[Mixture, Array]:
    """Every kind of opponent in one policy, and the chance of each."""
    kinds = [(hint_policy("hint", new_player(model.network, slack)), chance) for slack, chance in _HINTS.items()]
    kinds.append((card_agent(model.card).policy(), _CARD))
    kinds += [(PRESETS[name].build(name, given).policy(), chance) for name, given, chance in _RULE_AGENTS]
    policies, chances = zip(*kinds, strict=True)
    return mixture("any player", policies), np.array(chances)


class Expert:
    """For one thread at a time."""

    def __init__(self, model: Model) -> None:
        self._anyone, self._stranger = any_player(model)
        self._search = Search(model, self._anyone, _MOST_DEALS)

    def __call__(self, position: Position) -> Judgement:
        """The value of every legal move, against strangers."""
        return self.verdict(position, {}).judgement(position)

    def verdict(self, position: Position, beliefs: Beliefs) -> Verdict:
        readings = [self._reading(beliefs.get(seat, self._stranger)) for seat in range(len(position.lives))]
        return self._search.verdict(position, readings)

    def move(self, view: View) -> str:
        """The expert as a plain agent, which sees only what a user's agent sees."""
        return self.verdict(read_position(view.position), self.beliefs(view)).move

    def beliefs(self, view: View) -> Beliefs:
        """What the game's earlier hands say about each opponent. The seat's memory saves reading a hand twice."""
        beliefs: dict[int, Array] = view.memory.setdefault("beliefs", {})
        past_hands = view.past_hands
        for past in past_hands[view.memory.get("hands_read", 0) :]:
            for seat in {turn.seat for turn in past.turns if turn.seat != view.seat and view.lives[turn.seat]}:
                beliefs[seat] = self._belief_after(beliefs.get(seat, self._stranger), past, seat, view.rules)
        view.memory["hands_read"] = len(past_hands)
        return beliefs

    def _belief_after(self, belief: Array, past: PastHand, seat: int, rules: Rules) -> Array:
        hand = PublicHand(rules, past.lives, past.dealer, past.upcard)
        for turn in past.turns:
            hand.note(turn)
        hand.ending = past.ending
        if shown := past.hands[seat]:
            not_held = EVERY_CARD & ~card_bits(shown)
        else:
            not_held = card_bits(card for cards in past.hands for card in cards or ())
        # A shown hand leaves few entries, so the kinds that move by chance must be asked about each many times.
        reading = replace(self._reading(belief), probes=True)
        entries = read_range(hand, seat, not_held, reading, self._search.questioner, hand_generator(hand)).entries
        if not len(entries):  # the sample of hands missed all that fit
            return belief
        return np.asarray((1 - _DOUBT) * self._anyone.chances(entries) + _DOUBT * self._stranger)

    def _reading(self, chances: Array) -> Reading:
        return Reading(self._anyone, SLIP, _HANDS_READ, probes=False, first_memory=self._anyone.first_memory(chances))


def expert_policy(name: str, model: Model) -> Policy:
    return PlainForm(Expert(model).move, {}).policy(name)
