"""What JavaScript agents and other programs share: a batch of positions goes out, and a move for each comes back."""

import json
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from scatlab import values
from scatlab.agents.base import Agent
from scatlab.agents.user.answers import write_answers
from scatlab.agents.user.batch import Batch, acting_lanes, prepare_batches
from scatlab.agents.user.programs import pool
from scatlab.agents.user.programs.process import MAX_ANSWER_BYTES, Process, ProgramFailed
from scatlab.agents.user.sources import Sources
from scatlab.engine.faults import AgentFault
from scatlab.engine.lanes import Policy
from scatlab.engine.layout import WATCH_HISTORY, Array
from scatlab.errors import ScatlabError, shown

TIMEOUT = "timeout"
DEFAULT_SECONDS = 10
_LONGEST_SECONDS = 86_400
_SHORT_LINE_BYTES = 40


def _move_in(line: bytes) -> object:
    if len(line) > MAX_ANSWER_BYTES:
        raise ProgramFailed(f"wrote a line of more than {MAX_ANSWER_BYTES:,} bytes")
    try:
        answer = json.loads(line)
    except (ValueError, RecursionError):
        answer = None
    match answer:
        case {"move": move}:
            return move
        case {"error": error}:
            raise ProgramFailed(f"failed: {str(error)[:1000]}")
    raise ProgramFailed(f'wrote {shown(line.decode(errors="replace").strip())}, not a line like {{"move": "stock"}}')


_move_in_short_line = lru_cache(1024)(_move_in)  # most programs write the same few lines over and over


class ProgramAgent(Agent):
    cost = 1.5e-3
    thread_safe = False  # a program may keep state, so it gets its questions in one fixed order
    _identity: str

    def __init__(self, label: str, sources: Sources, given: Mapping[str, object], program_key: object) -> None:
        """Agents with the same `program_key` share a process."""
        self.label = label
        self.files = sources.paths
        self._sources = sources
        self._timeout = values.number(given.get(TIMEOUT, DEFAULT_SECONDS), TIMEOUT, 0.01, _LONGEST_SECONDS)
        self._program_key = program_key
        self._program = pool.program_for(program_key)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_program"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._program = pool.program_for(self._program_key)
        pool.keep_for_a_while(self._program)

    @property
    def identity(self) -> str:
        return self._identity

    @abstractmethod
    def _start(self) -> Process: ...

    @abstractmethod
    def _questions(self, batch: Batch) -> list[str]:
        """A line for each row."""

    def _greeting(self, batch: Batch | None) -> list[str]:
        """Lines that go before the questions. Their answers are not moves."""
        return []

    def policy(self) -> Policy:
        prepare_batches()
        self._ask(self._greeting(None), [])  # so that a program that cannot start says so before any game
        return Policy(self.label, decide=self._decide, watch=WATCH_HISTORY)

    def _decide(self, views: Array) -> None:
        batch = Batch(views)
        greeting = self._greeting(batch)
        lanes = acting_lanes(views).tolist()
        moves = self._ask([*greeting, *self._questions(batch)], lanes[:1] * len(greeting) + lanes)
        write_answers(self.label, views, batch, moves[len(greeting) :])

    def _ask(self, lines: Sequence[str], lanes: Sequence[int]) -> list[object]:
        """`lanes` has the lane to blame for each line, or is empty."""
        moves: list[object] = []
        process = None
        try:
            with self._program.process(self._start) as process:
                for answers in process.ask(lines, self._timeout) if lines else ():
                    for line in answers:
                        moves.append(_move_in_short_line(line) if len(line) < _SHORT_LINE_BYTES else _move_in(line))
        except ProgramFailed as error:
            problem = f"agent {self.label} {error}"
            errors = process.last_errors() if process else ""
            if not lanes:
                raise ScatlabError(f"{problem}\n{errors}".strip()) from None
            raise AgentFault(problem, lanes[min(len(moves), len(lanes) - 1)], errors) from None
        return moves
