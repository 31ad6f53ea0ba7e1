"""Users' own agents: a function or class from a file or a notebook, deciding one move or a whole batch."""

import ast
import hashlib
import inspect
import os
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

import numpy as np

from scatlab.agents.base import Agent, fingerprint
from scatlab.agents.user.code_identity import describe
from scatlab.agents.user.views import Batch, View
from scatlab.engine.lanes import Policy
from scatlab.engine.layout import NO_ACTION, VIEW, WATCH_HISTORY, Array, new_record
from scatlab.errors import ScatlabError, shown, unknown
from scatlab.files import expanded, read_text
from scatlab.game.cards import DECK, parse_card, symbols
from scatlab.game.public import ACTIONS

Decider = TypeVar("Decider")
MAX_FILE_BYTES = 10_000_000
_BATCH_MARK = "_scatlab_batch"
_PACKAGE = f"{Path(__file__).parents[2]}{os.sep}"


def batch_agent(decider: Decider) -> Decider:
    """Marks a function, or a class with a `move` method, as taking a `Batch` and returning an array of moves."""
    setattr(decider, _BATCH_MARK, True)
    return decider


@contextmanager
def _blamed(doer: str) -> Iterator[None]:
    """Turns what a user's code raises into one message that names its line."""
    try:
        yield
    except (Exception, SystemExit) as error:
        frames = [frame for frame in traceback.extract_tb(error.__traceback__)[2:] if _PACKAGE not in frame.filename]
        own = [frame for frame in frames if frame.filename == frames[0].filename]
        place = f" at {own[-1].filename}, line {own[-1].lineno}" if own else ""
        raise ScatlabError(f"{doer} raised {type(error).__name__}{place}: {error}") from error


def _move_function(decider: Any, parameters: Mapping[str, Any]) -> tuple[Callable[[Any], Any], bool]:
    """The function that decides, and whether it takes a batch."""
    if inspect.isclass(decider):
        with _blamed(f"creating {decider.__name__}"):
            decider = decider(**parameters)
            parameters = {}
    move = getattr(decider, "move", decider)
    if not callable(move):
        raise ScatlabError(f"{shown(decider)} is not an agent: give a name, a function, or a class with a move method")
    try:
        inspect.signature(move).bind(None, **parameters)
    except ValueError:
        pass  # compiled functions may have no signature to check
    except TypeError as error:
        names = list(inspect.signature(move).parameters)[1:]
        for name in set(parameters) - set(names):
            raise unknown("parameter", name, names) from None
        raise ScatlabError(f"an agent is called with one view, but this one is not made for that: {error}") from None
    marked = (decider, move, getattr(move, "func", None))
    return (lambda view: move(view, **parameters)), any(hasattr(thing, _BATCH_MARK) for thing in marked)


class UserAgent(Agent):
    # A user's code may keep state, so it gets one thread.
    thread_safe = False

    def _seat(self, decider: Any, parameters: Mapping[str, Any]) -> None:
        self._move, self._takes_batch = _move_function(decider, parameters)
        self.cost = 1e-5 if self._takes_batch else 6e-4

    def policy(self) -> Policy:
        Batch(new_record(VIEW))  # compiles what fills a batch now, and not at the first move
        return Policy(self.label, decide=self._decide, watch=WATCH_HISTORY)

    def _decide(self, views: Array) -> None:
        batch = Batch(views)
        view = views[0]
        moves = self._batch_moves(batch) if self._takes_batch else self._single_moves(batch)
        view["move"][view["acting"].view(bool)] = moves

    def _batch_moves(self, batch: Batch) -> Array:
        rows = len(batch)
        with _blamed(f"agent {self.label}"):
            moves = np.asarray(self._move(batch))
        if moves.shape != (rows,) or moves.dtype.kind not in "iub":
            raise ScatlabError(
                f"agent {self.label} must return one whole number for each of the {rows} rows of the batch, "
                f"not an array of {moves.dtype} with shape {moves.shape}"
            )
        return np.where((moves >= 0) & (moves < NO_ACTION), moves, NO_ACTION)

    def _single_moves(self, batch: Batch) -> list[int]:
        with _blamed(f"agent {self.label}"):
            answers = [self._move(View(batch, row)) for row in range(len(batch))]
        return [
            self._read(answer, cards, batch.drawing)
            for answer, cards in zip(answers, batch.cards.tolist(), strict=True)
        ]

    def _read(self, answer: object, cards: list[int], drawing: bool) -> int:
        """The number of a move. Whether the rules allow it is for the engine to say."""
        try:
            if drawing:
                return ACTIONS.index(str(answer).lower())
            return cards.index(parse_card(answer.removeprefix("throw ") if isinstance(answer, str) else answer))
        except ValueError:
            held = symbols(DECK[card] for card in cards)
            wanted = "'stock', 'take', 'knock' or 'pat'" if drawing else f"a card to throw from {held}"
            raise ScatlabError(
                f"agent {self.label} made an illegal move: it gave {shown(answer)}, not {wanted}"
            ) from None


class ObjectAgent(UserAgent):
    """A function, class or object given from Python."""

    def __init__(self, decider: Any) -> None:
        self._decider = decider
        named = getattr(decider, "func", decider)
        name = getattr(decider, "name", None)
        self.label = name if isinstance(name, str) else getattr(named, "__name__", type(named).__name__)
        self._seat(decider, {})
        self._identity = fingerprint("code", describe(decider).encode())

    @property
    def identity(self) -> str:
        return self._identity

    def __reduce__(self) -> tuple[Any, ...]:
        return ObjectAgent, (self._decider,), {"label": self.label, "_identity": self._identity}


def _literal(text: object) -> object:
    try:
        return ast.literal_eval({"true": "True", "false": "False"}.get(str(text).lower(), str(text)))
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        return text


class FileAgent(UserAgent):
    """`file.py:Name`. It carries the file's text, so that a worker on another machine needs no copy of the file."""

    def __init__(
        self, label: str, path: str, name: str, parameters: Mapping[str, object], source: str | None = None
    ) -> None:
        if source is None:
            source = read_text(path, MAX_FILE_BYTES)
        self.label = label
        self._arguments = (label, path, name, parameters, source)
        module = ModuleType(f"scatlab_user_agent_{hashlib.sha256(source.encode()).hexdigest()[:12]}")
        module.__file__ = path
        sys.modules[module.__name__] = module  # dataclasses look their module up
        with _blamed(f"loading {path}"), _importing_from(expanded(path).parent), redirect_stdout(sys.stderr):
            exec(compile(source, path, "exec"), vars(module))
        if name not in vars(module):
            own = [key for key, thing in vars(module).items() if getattr(thing, "__module__", None) == module.__name__]
            raise unknown(f"name in {path}", name, own)
        with redirect_stdout(sys.stderr):
            self._seat(vars(module)[name], {key: _literal(value) for key, value in parameters.items()})

    def _decide(self, views: Array) -> None:
        # Standard output is the command's result, which a debugging print would spoil.
        with redirect_stdout(sys.stderr):
            super()._decide(views)

    @property
    def identity(self) -> str:
        _, _, name, parameters, source = self._arguments
        return fingerprint("file", repr((name, sorted(parameters.items()), source.splitlines())).encode())

    def __reduce__(self) -> tuple[Any, ...]:
        return FileAgent, self._arguments


@contextmanager
def _importing_from(folder: Path) -> Iterator[None]:
    """Lets an agent's file import the modules beside it, as a script can."""
    sys.path.insert(0, str(folder))
    try:
        yield
    finally:
        sys.path.remove(str(folder))
