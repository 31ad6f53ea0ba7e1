"""Shares one process among all the agents that run the same program, and ends it when the last of them is gone."""

import weakref
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import RLock, Timer

from scatlab.agents.user.programs.process import Process

MAX_RUNNING = 12  # more than a table has seats
_LINGER_SECONDS = 60
_ONE_AT_A_TIME = RLock()
_programs: "weakref.WeakValueDictionary[object, Program]" = weakref.WeakValueDictionary()
_running: list[Process] = []  # the one that has waited longest is first
_lingering: "deque[Program]" = deque(maxlen=MAX_RUNNING)
_linger_timer = Timer(0, _lingering.clear)


class Program:
    """Its process starts when it is first needed, and again after a fault."""

    def __init__(self) -> None:
        self._process: Process | None = None

    @contextmanager
    def process(self, start: Callable[[], Process]) -> Iterator[Process]:
        """If anything goes wrong inside, Ctrl-C included, the process ends: its answers would be out of step."""
        with _ONE_AT_A_TIME:
            if self._process is None or self._process.is_closed:
                self._process = start()
                weakref.finalize(self, self._process.close)
            process = self._process
            _running[:] = [*(other for other in _running if other is not process and not other.is_closed), process]
            if len(_running) > MAX_RUNNING:
                _running.pop(0).close()
            try:
                yield process
            except BaseException:
                process.close()
                raise


def program_for(key: object) -> Program:
    with _ONE_AT_A_TIME:
        return _programs.setdefault(key, Program())


def keep_for_a_while(program: Program) -> None:
    """A Dask worker drops its agents after each task, and should not start the program again for the next."""
    global _linger_timer
    with _ONE_AT_A_TIME:
        if program not in _lingering:
            _lingering.append(program)
        _linger_timer.cancel()
        _linger_timer = Timer(_LINGER_SECONDS, _lingering.clear)
        _linger_timer.daemon = True
        _linger_timer.start()
