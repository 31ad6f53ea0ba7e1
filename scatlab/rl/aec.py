"""One whole game, run by the referee, as a PettingZoo AEC environment."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from scatlab import values
from scatlab.analysis.ranges import Ranges, ranges
from scatlab.analysis.seats import as_position
from scatlab.engine.layout import Array
from scatlab.errors import ScatlabError
from scatlab.game.cards import DECK, Card, symbols
from scatlab.game.public import ACTIONS, next_seat
from scatlab.game.referee import Hand
from scatlab.game.rules import MAX_SEATS, MIN_SEATS, RulesLike, parse_rules, write_lives
from scatlab.rl import encoding


def seen_by(hand: Hand, seat: int) -> encoding.Seen:
    """What a seat sees, at any time: also out of turn, and once it is out."""
    drawn = hand.drawn if seat == hand.seat else None
    history = [(turn.seat, ACTIONS.index(turn.action), -1, turn.throw or -1) for turn in hand.turns]
    fields = {
        "cards": [*(list(map(int, hand.hands[seat])) or [-1] * 3), drawn.card if drawn else -1],
        "top": hand.pile[-1],
        "upcard": hand.upcard,
        "known": [[*map(int, cards), -1, -1, -1][:3] for cards in hand.known],
        "history": np.array(history, int).reshape(-1, 4),
        "lives": hand.lives,
        "knocker": -1 if hand.knocker is None else hand.knocker,
        "dealer": hand.dealer,
        "score": hand.score(seat) if hand.lives[seat] else 0,
        "took": drawn is not None and drawn.action == "take",
        "turn": hand.round + 1,
        "stock_size": len(hand.stock),
    }
    return encoding.Seen(seat, drawn is None, **{name: np.array([value]) for name, value in fields.items()})


def action_mask(hand: Hand, seat: int) -> Array:
    mask = np.zeros(encoding.ACTION_COUNT, "i1")
    if seat == hand.seat:
        mask[: encoding.FIRST_THROW] = [not hand.why_not(action) for action in ACTIONS]
        for card in [*hand.hands[seat], hand.drawn.card] if hand.drawn else []:
            mask[encoding.FIRST_THROW + card] = not hand.why_not_throw(card)
    return mask


class ThirtyOneEnv(AECEnv):  # type: ignore[misc]
    """A turn that draws is two steps of one player. A player terminates on going out, or on winning."""

    metadata: ClassVar[dict[str, Any]] = {
        "name": "thirty_one_v0",
        "render_modes": ["ansi", "human"],
        "is_parallelizable": False,
    }

    def __init__(self, players: int, rules: RulesLike, render_mode: str | None, history: bool) -> None:
        super().__init__()
        seats = values.whole(players, "players", MIN_SEATS, MAX_SEATS)
        self.rules = parse_rules(rules)
        self.render_mode = render_mode and values.choice(render_mode, "render_mode", self.metadata["render_modes"])
        self.possible_agents = [f"player_{seat}" for seat in range(seats)]
        self.action_spaces = {agent: spaces.Discrete(encoding.ACTION_COUNT) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(0, 1, (encoding.observation_size(seats),), np.float32),
                action_mask=spaces.Box(0, 1, (encoding.ACTION_COUNT,), np.int8),
            )
            for agent in self.possible_agents
        }
        self._with_history = history
        if history:
            for space in self.observation_spaces.values():
                space["history"] = spaces.Box(-1, len(DECK) - 1, encoding.history_shape(self.rules, seats), np.int8)
        self._chance = np.random.default_rng()

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def observe(self, agent: str) -> dict[str, Array]:
        seat = self.possible_agents.index(agent)
        seen = seen_by(self._hand, seat)
        shown = {"observation": encoding.observations(seen)[0], "action_mask": action_mask(self._hand, seat)}
        if self._with_history:
            shown["history"] = encoding.histories(seen, self.rules)[0]
        return shown

    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> None:
        """With a `position` in `options`, the game goes on from there, with the hidden cards dealt anew."""
        if seed is not None:
            self._chance = np.random.default_rng(seed)
        if options and options.get("position") is not None:
            self._hand = self._sampled_hand(options["position"], options.get("field", "hint"))
        else:
            self._deal_first_hand()
        self.agents = [agent for agent, lives in zip(self.possible_agents, self._hand.lives, strict=True) if lives]
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._skip_agent_selection = None
        self.agent_selection = self.possible_agents[self._hand.seat]

    def _deal_first_hand(self) -> None:
        """A dealt 31 can put players out before anyone has moved. No episode starts so: that game is dealt again."""
        seats = len(self.possible_agents)
        while True:
            self._deal([self.rules.total_lives] * seats, int(self._chance.integers(seats)))
            if all(self._settle()):
                return

    def _sampled_hand(self, position: Any, field: object) -> Hand:
        """`position` may also be the result of `scatlab.ranges`, which saves reading the other hands again."""
        read = position if isinstance(position, Ranges) else ranges(as_position(position, self.rules), field=field)
        hand = read.referee_hand(self._chance)
        if len(hand.lives) != len(self.possible_agents) or hand.rules != self.rules:
            raise ScatlabError(
                f"the position has {len(hand.lives)} seats ({hand.rules}), "
                f"but the environment has {len(self.possible_agents)} ({self.rules})"
            )
        return hand

    def step(self, action: int | None) -> None:
        if self.terminations[self.agent_selection] or self.truncations[self.agent_selection]:
            self._was_dead_step(action)
            return
        hand = self._hand
        chosen = int(encoding.checked_actions([action], action_mask(hand, hand.seat)[None] != 0)[0])
        if chosen >= encoding.FIRST_THROW:
            hand.throw(DECK[chosen - encoding.FIRST_THROW])
        else:
            hand.act(ACTIONS[chosen], self._from_stock() if ACTIONS[chosen] == "stock" else None)
        self._cumulative_rewards[self.agent_selection] = 0.0
        self._clear_rewards()
        self._end_players(self._settle())
        self._accumulate_rewards()
        self.agent_selection = self.possible_agents[self._hand.seat]
        self._deads_step_first()
        if self.render_mode == "human":
            self.render()

    def _from_stock(self) -> Card:
        return sorted(self._hand.stock)[self._chance.integers(len(self._hand.stock))]

    def _deal(self, lives: Sequence[int], dealer: int) -> None:
        deck = [DECK[card] for card in self._chance.permutation(len(DECK))]
        hands = [deck[3 * seat : 3 * seat + 3] if left else None for seat, left in enumerate(lives)]
        self._hand = Hand(self.rules, lives, dealer, hands, deck[-1])

    def _settle(self) -> Sequence[int]:
        """Deals on until a player must move or one has won. Returns everyone's lives."""
        while self._hand.ending:
            lives = self._hand.result().lives_after
            if np.count_nonzero(lives) == 1:
                return lives
            self._deal(lives, next_seat(self._hand.dealer, lives))
        return self._hand.lives

    def _end_players(self, lives: Sequence[int]) -> None:
        for agent, left in zip(self.possible_agents, lives, strict=True):
            if agent in self.agents and (not left or self._hand.ending):
                self.terminations[agent] = True
                self.rewards[agent] = 1.0 if left else encoding.loser_reward(len(lives))

    def render(self) -> str | None:
        """The table with every hand face up, for a spectator."""
        hand = self._hand
        lines = [f"Top discard {hand.pile[-1].symbol}, {len(hand.stock)} in the stock"]
        for seat, cards in enumerate(hand.hands):
            if cards:
                notes = [f"lives {write_lives(hand.lives[seat], self.rules)}"]
                notes += ["knocked"] * (seat == hand.knocker) + ["to move"] * (seat == hand.seat and not hand.ending)
                notes += [f"drew {hand.drawn.card.symbol}"] if hand.drawn and seat == hand.seat else []
                lines.append(f"{self.possible_agents[seat]}: {symbols(cards)} ({', '.join(notes)})")
        if self.render_mode != "human":
            return "\n".join(lines)
        print(*lines, "", sep="\n")
        return None

    def close(self) -> None:
        pass
