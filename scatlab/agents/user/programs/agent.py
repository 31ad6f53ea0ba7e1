"""What JavaScript agents and other programs share: a batch of positions goes out, and a move for each comes back."""

import json
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from scatlab import values
from scatlab.agents.base import Agent
from scatlab.agents.user.answers import write_answers
from scatlab.agents.user.batch import Batch, acting_lanes, prepare_batches
from scatlab.agents.user.programs.process import MAX_ANSWER_BYTES, ProgramFailed
from scatlab.agents.user.programs.program import Command, keep_for_a_while, program_for
from scatlab.agents.user.sources import Sources
from scatlab.engine.faults import AgentFault
from scatlab.engine.lanes import Policy
from scatlab.engine.layout import DRAWN, WATCH_HISTORY, Array
from scatlab.engine.seen import read_turns
from scatlab.errors import ScatlabError, shown
from scatlab.game.cards import DECK
from scatlab.game.records import write_turn
from scatlab.game.rules import Rules, write_lives

TIMEOUT = "timeout"
DEFAULT_SECONDS = 10
_LONGEST_SECONDS = 86_400
_SHORT_LINE_BYTES = 40
_CARDS = [f'"{card}"' for card in DECK]


def compact(data: object) -> str:
    return json.dumps(data, separators=(",", ":"), default=str)


class _TurnTexts(dict[int, str]):
    """A comma and the JSON of a turn, by the four bytes of its row of history. A row with no turn has no text."""

    def __missing__(self, code: int) -> str:
        row = memoryview(code.to_bytes(4, "little")).cast("b").tolist()
        self[code] = "".join(f",{compact(write_turn(turn))}" for turn in read_turns([row]))
        return self[code]


_TURNS = _TurnTexts()


@cache
def _lives_texts(rules: Rules) -> list[str]:
    return [compact(write_lives(lives, rules)) for lives in range(rules.total_lives + 1)]


def position_fields(batch: Batch) -> list[str]:
    """For each row, the fields of its position but the rules, without the braces around them.

    Joining ready-made texts is several times quicker than `json`.
    """
    lives_text = _lives_texts(batch.rules).__getitem__
    turn_text = _TURNS.__getitem__
    columns = (batch.dealer, batch.lives, batch.upcard, batch.cards, batch.took, batch.history.view("<u4")[..., 0])
    texts = []
    for dealer, lives, upcard, cards, took, turns in zip(*(column.tolist() for column in columns), strict=True):
        text = (
            f'"dealer":{dealer},"lives":[{",".join(map(lives_text, lives))}],"upcard":{_CARDS[upcard]},'
            f'"seat":{batch.seat},"hand":[{_CARDS[cards[0]]},{_CARDS[cards[1]]},{_CARDS[cards[2]]}],'
            f'"turns":[{"".join(map(turn_text, turns))[1:]}]'
        )
        if not batch.drawing:
            text += f',"drawn":{{"action":"{"take" if took else "stock"}","card":{_CARDS[cards[DRAWN]]}}}'
        texts.append(text)
    return texts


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
        self._timeout = values.number(given.get(TIMEOUT, DEFAULT_SECONDS), TIMEOUT, 0.01, _LONGEST_SECONDS)
        self._program_key = program_key
        self._program = program_for(program_key, sources)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_program": self._program.sources}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._program = program_for(self._program_key, state["_program"], is_copy=True)
        keep_for_a_while(self._program)

    @property
    def identity(self) -> str:
        return self._identity

    @property
    def files(self) -> tuple[Path, ...]:
        return self._program.sources.paths

    @property
    def files_as_read(self) -> dict[Path, bytes]:
        return self._program.sources.as_read

    @property
    def edited_files(self) -> list[Path]:
        return self._program.sources.edited

    def take_stderr(self) -> str:
        return self._program.take_errors()

    @abstractmethod
    def _command(self) -> Command: ...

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
            with self._program.process(self._command) as process:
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
