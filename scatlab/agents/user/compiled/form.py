"""Seats a compiled agent, or runs it uncompiled, and words its faults."""

import hashlib
import re
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
from numba import types

from scatlab.agents.user.batch import Batch, acting_lanes, batch_of_one, prepare_batches
from scatlab.agents.user.compiled import checks, snapshot, tables
from scatlab.agents.user.compiled.loop import PICKUP_WORDS, loop_over_lanes
from scatlab.agents.user.compiled.row import all_arguments, pack_arguments, row_of
from scatlab.agents.user.compiled.snapshot import DEBUG_ADVICE, Snapshot
from scatlab.agents.user.dice import borrowed_dice, seed_dice, seed_of
from scatlab.agents.user.forms import FAILURES, Form, raised
from scatlab.engine.faults import AgentFault
from scatlab.engine.jit import address_of
from scatlab.engine.lanes import Policy
from scatlab.engine.layout import NO_ACTION, WATCH_HISTORY, WATCH_NOTHING, WATCH_PICKUPS, Array
from scatlab.engine.past import RECALL_MEMORY, RECALL_NOTHING
from scatlab.errors import ScatlabError, shown

_SWEEPS = 64  # few, so that Ctrl-C is seen soon even if the function is slow
# These shape the compiled code too, but the loop does not name them, so the cache does not see them.
_OWN_SOURCE = b"".join(Path(str(module.__file__)).read_bytes() for module in (checks, snapshot, tables))
_COMPILING = Lock()
_addresses: dict[str, int] = {}  # by variant
_PLACE = re.compile(r'File "(?P<file>[^"]+)", line (?P<line>\d+)|Raised from (?P<source>.+) \((?P<number>\d+)')
_NOT_A_REASON = re.compile(r"Failed in \w+ mode pipeline|Internal error at")


def _move_in(label: str, function: Callable[..., Any], batch: Batch, place: int, lane: int) -> int:
    """Asks the function in Python."""
    try:
        with borrowed_dice():
            seed_dice(seed_of(batch.random[place]))
            move = function(row_of(batch, place))
    except FAILURES as error:
        raise AgentFault(raised(f"agent {label}", error), lane) from error
    if not isinstance(move, int | float | np.generic) or move not in range(NO_ACTION):
        given = shown(move.item() if isinstance(move, np.generic) else move)
        raise AgentFault(f"agent {label} made an illegal move: it gave {given}, not 0, 1, 2 or 3", lane)
    return int(move)


class UncompiledForm(Form):
    """A compiled agent run as ordinary Python, for a debugger."""

    cost = 2e-3

    def policy(self, label: str) -> Policy:
        prepare_batches()
        return Policy(label, decide=partial(self._decide, label), watch=WATCH_HISTORY, recall=RECALL_MEMORY)

    def _decide(self, label: str, views: Array) -> None:
        view = views[0]
        batch = Batch(views)
        lanes = acting_lanes(views)
        function = partial(self.function, **self.parameters)
        for place, lane in enumerate(lanes.tolist()):
            view["move"][lane] = _move_in(label, function, batch, place, lane)
        view["game_memory"][lanes, view["seat"]] = batch.memory
        self.remembers_game |= bool(batch.memory.any())


class CompiledForm(Form):
    cost = 6e-7
    thread_safe = True  # compiled code cannot change its globals

    def __init__(self, function: Callable[..., Any], parameters: Mapping[str, Any]) -> None:
        super().__init__(function, parameters)
        self._arguments = all_arguments(function, parameters)
        self._settings_type = pack_arguments(self._arguments).dtype
        self._code = Snapshot(function, checks.checked)
        self.remembers_game = "memory" in self._code.words

    @property
    def description(self) -> str:
        """Its code with all that the code reaches, and its parameters."""
        values = [np.asarray(value).tolist() for value in self._arguments.values()]
        return f"{self._code.description} {values}"

    def policy(self, label: str) -> Policy:
        words = self._code.words
        watch = WATCH_NOTHING if PICKUP_WORDS.isdisjoint(words) else WATCH_PICKUPS
        return Policy(
            label,
            self._address(label),
            pack_arguments(self._arguments),
            watch=WATCH_HISTORY if "history" in words else watch,
            sweeps=_SWEEPS,
            recall=RECALL_MEMORY if "memory" in words else RECALL_NOTHING,
            explain=partial(self._explain, label),
        )

    def _address(self, label: str) -> int:
        variant = hashlib.sha256(f"{self._code.digest} {self._settings_type}".encode() + _OWN_SOURCE).hexdigest()[:24]
        with _COMPILING:
            if variant not in _addresses:
                code = self._code
                play = loop_over_lanes(code.function, self._settings_type, code.words, code.throws_dice, variant)
                try:
                    _addresses[variant] = address_of(play, variant, cached=self._code.is_complete)
                except Exception as error:
                    raise ScatlabError(f"agent {label} cannot be compiled{self._reason(error)}") from None
        return _addresses[variant]

    def _reason(self, error: Exception) -> str:
        """The place in the user's code, and the first sentence of numba's long report."""
        if compiled := self._code.function.nopython_signatures:
            returned = types.unliteral(compiled[0].return_type)
            kind = "text" if returned == types.unicode_type else returned
            return f": it must return a whole number from 0 to 3, such as row.KNOCK, not {kind}"
        report = re.sub(r"\x1b\[\d+m", "", str(error))
        lines = [line.strip() for line in report.splitlines() if line.strip() and not _NOT_A_REASON.match(line)]
        reason = lines[0] if lines else type(error).__name__
        if reason.endswith(":") and len(lines) > 1:
            reason += f" {lines[1].removeprefix('>>> ')}"
        reason = re.sub(r"\bRow\(.*\)", "Row", reason)
        reason = re.sub(r"\bRowRules\(.*\)", "Rules", reason)
        return f"{self._place(report)}: {reason[:300].rstrip('.')}. {DEBUG_ADVICE}"

    def _place(self, report: str) -> str:
        for found in _PLACE.finditer(report):
            # numba writes a path from the current folder.
            name = Path(found["file"] or found["source"]).name
            for file in sorted(self._code.files):
                if Path(file).name == name:
                    return f" at {file}, line {found['line'] or found['number']}"
        code = self.function.__code__
        return f" at {code.co_filename}, line {code.co_firstlineno}"

    def _explain(self, label: str, views: Array, lane: int) -> AgentFault:
        """Compiled code only notes that it failed. The same code in Python gives the exception and its line."""
        in_python = Snapshot(self.function, lambda function: function).function
        try:
            _move_in(label, lambda row: in_python(row, *self._arguments.values()), batch_of_one(views, lane), 0, lane)
        except AgentFault as fault:
            return fault
        problem = f"agent {label} raised an exception or gave no move from 0 to 3, though only when compiled"
        return AgentFault(problem, lane)
