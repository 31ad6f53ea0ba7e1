"""Many games at once on the fast engine, behind `reset` and `step`."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from scatlab import values
from scatlab.agents.base import Agent
from scatlab.agents.user.batch import Batch
from scatlab.engine import loop
from scatlab.engine.lanes import Lanes, Policy
from scatlab.engine.layout import LANES, NOBODY, STOCK, WATCH_HISTORY, Array
from scatlab.errors import ScatlabError
from scatlab.game.rules import Rules, RulesLike, check_seats, parse_rules
from scatlab.registry import AgentLike, make_agent
from scatlab.rl import encoding

MAX_TABLES = 256 * LANES
_GAMES_A_BATCH = 256 * LANES
_LEARNER = Policy("learner", watch=WATCH_HISTORY)


class Step(NamedTuple):
    """A row for each table. Games restart by themselves, so a row can be `done` and `acting` in its next game."""

    observation: Array
    action_mask: Array  # where a table is not acting, it allows action 0 alone, so that sampling always works
    acting: Array  # whether a learner is to move; the actions of other rows are ignored
    seat: Array  # the seat to move
    reward: Array  # by seat, for the game that is done
    done: Array  # whether the game of this table's last decision has now ended


@dataclass
class _Setup:
    """What all the lanes of an environment share."""

    agents: Sequence[Agent | None]
    rules: Rules
    seed: int
    batches: int = 0  # of games, handed out so far

    @cached_property
    def policies(self) -> list[Policy]:
        return [_LEARNER if agent is None else agent.policy() for agent in self.agents]

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "policies"}


class _LearnersLanes:
    """One set of the engine's lanes, always stopped at a learner's decision."""

    def __init__(self, setup: _Setup) -> None:
        self._setup = setup
        self._lanes = Lanes(setup.rules, setup.seed)
        self._jobs = np.full(LANES, -1)  # the game of each lane's last decision, until its end has been reported
        self._seat_next_batch()

    def __getstate__(self) -> dict[str, Any]:
        """The engine's lanes hold views of one array and addresses in this process, so they are made again."""
        lanes = self._lanes
        return {**vars(self), "_lanes": (lanes.states.tobytes(), lanes.winners, lanes.past)}

    def __setstate__(self, saved: dict[str, Any]) -> None:
        vars(self).update(saved)
        state, winners, past = saved["_lanes"]
        lanes = Lanes(self._setup.rules, self._setup.seed)
        self._lanes = lanes
        self._seat_batch()
        addresses = {name: lanes.state[name].copy() for name in ("agent", "settings")}
        lanes.states.view("u1")[:] = np.frombuffer(state, "u1")
        for name, own in addresses.items():
            lanes.state[name] = own
        lanes.winners[:] = winners
        lanes.past = past

    def _seat_next_batch(self) -> None:
        self._batch_number = self._setup.batches
        self._setup.batches += 1
        self._seat_batch()

    def _seat_batch(self) -> None:
        seats = range(len(self._setup.agents))
        games = self._batch_number * _GAMES_A_BATCH + np.arange(_GAMES_A_BATCH)
        self._lanes.seat(self._setup.policies, games, np.array([[*seats, dealer] for dealer in seats]))
        self._lanes.winners[:] = NOBODY

    def _report_ends(self, step: Step) -> None:
        winners = self._lanes.winners[self._jobs]
        ended = np.flatnonzero((self._jobs >= 0) & (winners != NOBODY))
        step.done[ended] = True
        step.reward[ended] = encoding.loser_reward(len(self._setup.agents))
        step.reward[ended, winners[ended]] = 1
        self._jobs[ended] = -1

    def advance(self, step: Step) -> None:
        """Plays on to the next decision of a learner, and fills in these lanes' rows."""
        lanes = self._lanes
        while True:
            status = lanes.advance()
            if status == loop.DONE:
                self._report_ends(step)
                self._seat_next_batch()
            elif status == loop.NEEDS_MOVES:
                if self._setup.agents[lanes.view["seat"]] is None:
                    break
                lanes.ask()
        self._report_ends(step)
        batch = Batch(lanes.views)
        acting = lanes.view["acting"] != 0
        self._batch = batch
        self._jobs[acting] = lanes.state["job"][acting]
        step.observation[acting] = encoding.observations(batch)
        step.action_mask[acting] = encoding.action_masks(batch)
        step.acting[:] = acting
        step.seat[:] = batch.seat
        step.action_mask[~acting, STOCK] = True

    def histories(self) -> Array:
        """Of the lanes that are acting."""
        return encoding.histories(self._batch, self._setup.rules)

    def play(self, actions: Array) -> None:
        view = self._lanes.view
        acting = view["acting"] != 0
        view["move"][acting] = encoding.engine_moves(self._batch, actions[acting])


class BatchEnv:
    """`seats` has an agent for each seat, or None for a seat that `step` moves. The first dealer rotates.

    A deep copy or a pickle of the environment goes on from the same point, on its own.
    """

    action_count = encoding.ACTION_COUNT

    def __init__(self, seats: Sequence[AgentLike | None], *, tables: int = LANES, rules: RulesLike = None) -> None:
        if isinstance(seats, str) or not isinstance(seats, Sequence) or all(seat is not None for seat in seats):
            raise ScatlabError('seats must be a list with None for each learner, like [None, "tips", "tips"]')
        check_seats(len(seats))
        self.tables = values.whole(tables, "tables", LANES, MAX_TABLES)
        if self.tables % LANES:
            raise ScatlabError(f"tables must be a multiple of {LANES}, not {self.tables}")
        self.rules = parse_rules(rules)
        self.observation_size = encoding.observation_size(len(seats))
        self._agents = [None if agent is None else make_agent(agent) for agent in seats]
        self._lanes: list[_LearnersLanes] = []

    def reset(self, *, seed: int | None = None) -> Step:
        """Starts new games at every table. The seed and the actions fix all that follows."""
        seed = secrets.randbits(63) if seed is None else values.whole(seed, "seed", 0, values.MAX_SEED)
        setup = _Setup(self._agents, self.rules, seed)
        self._lanes = [_LearnersLanes(setup) for _ in range(self.tables // LANES)]
        return self._advance()

    def step(self, actions: object) -> Step:
        """Takes an action for each table. An illegal one is an error, and then no table has moved."""
        if not self._lanes:
            raise ScatlabError("call reset before step")
        checked = encoding.checked_actions(actions, self._masks, self._acting)
        for lanes, part in zip(self._lanes, checked.reshape(-1, LANES), strict=True):
            lanes.play(part)
        return self._advance()

    def history(self) -> Array:
        """The whole public history of each table's hand, at the last step. It is all -1 where no learner is to move."""
        if not self._lanes:
            raise ScatlabError("call reset before history")
        histories = np.full((self.tables, *encoding.history_shape(self.rules, len(self._agents))), -1, "i1")
        histories[self._acting] = np.concatenate([lanes.histories() for lanes in self._lanes])
        return histories

    def _advance(self) -> Step:
        step = Step(
            observation=np.zeros((self.tables, self.observation_size), "f4"),
            action_mask=np.zeros((self.tables, self.action_count), bool),
            acting=np.zeros(self.tables, bool),
            seat=np.zeros(self.tables, int),
            reward=np.zeros((self.tables, len(self._agents)), "f4"),
            done=np.zeros(self.tables, bool),
        )
        for index, lanes in enumerate(self._lanes):
            lanes.advance(Step(*(column[index * LANES : (index + 1) * LANES] for column in step)))
        self._masks = step.action_mask.copy()
        self._acting = step.acting.copy()
        return step
