"""A running program that answers a line with a line, and that never outlives this process."""

import os
import re
import select
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from threading import Condition, Thread
from typing import IO, cast

from scatlab.errors import ScatlabError, shown

MAX_ANSWER_BYTES = 1_000_000
MAX_ERROR_BYTES = 1_000_000
_BLOCK_BYTES = 1 << 16
_ERROR_BYTES = 4000
_ERROR_LINES = 12
_NODES_OWN_FRAME = re.compile(r"\s+at .*\bnode:")
_LOOK_SECONDS = 0.05
_SECONDS_TO_END = 0.5
# Waking for each answer costs more than a simple bot spends on it, so while many are missing they are left to gather.
_FEW_ANSWERS = 16
_GATHERING_SECONDS = 0.0002
# `scatlab hint --stream` says this when it is first run, and is then silent for longer than a bot may be.
_COMPILING = b"Compiling for this machine"
_COMPILING_SECONDS = 300
# A killed process cannot clean up. So a watchdog waits for its pipe from this one to close, and ends the program.
_WATCHDOG = "import os, sys; sys.stdin.read(); getattr(os, 'killpg', os.kill)(int(sys.argv[1]), 9)"


class ProgramFailed(ScatlabError):
    """The message goes on from the agent's name, as in "ended with status 1"."""


class Process:
    """Threads write and read its pipes, so that a program that stops reading or writing cannot hang the lab."""

    def __init__(
        self,
        words: Sequence[str],
        folder: Path | None,
        environment: Mapping[str, str],
        kept_errors: bytearray,
    ) -> None:
        pipe = subprocess.PIPE
        try:
            # In a session of its own, Ctrl-C reaches the lab alone, and any children can be ended with the program.
            self._program = subprocess.Popen(
                words,
                cwd=folder,
                env=environment,
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                bufsize=0,
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            raise ProgramFailed(f"cannot start {words[0]}: {getattr(error, 'strerror', error)}") from None
        self._watchdog = subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", _WATCHDOG, str(self._program.pid)],
            stdin=pipe,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        self.is_closed = False
        self._questions: SimpleQueue[bytes | None] = SimpleQueue()
        self._changed = Condition()
        self._lines: list[bytes] = []  # that have been read but not yet taken
        self._awaited = 0  # answers that have not yet been taken
        self._output_ended = False
        self._has_answered = False
        self._errors = b""
        self._kept_errors = kept_errors  # its owner takes them out
        self._error_reader = Thread(target=self._read_errors, daemon=True)
        self._error_reader.start()
        Thread(target=self._write, daemon=True).start()
        Thread(target=self._read, daemon=True).start()

    def _write(self) -> None:
        with suppress(OSError), cast(IO[bytes], self._program.stdin) as pipe:
            while (content := self._questions.get()) is not None:
                while content:
                    content = content[pipe.write(content) :]

    def _read(self) -> None:
        with cast(IO[bytes], self._program.stdout) as pipe:
            self._read_lines(pipe)
            while pipe.read(_BLOCK_BYTES):
                pass  # a closed pipe would make the program fail in a new way, which would hide its first fault

    def _read_lines(self, pipe: IO[bytes]) -> None:
        """One line too many, or too long, is already a fault, so a flood is not kept."""
        started = b""
        while len(started) <= MAX_ANSWER_BYTES and (block := pipe.read(_BLOCK_BYTES)):
            *lines, started = (started + block).split(b"\n")
            with self._changed:
                self._lines += filter(bytes.strip, lines)
                missing = self._awaited - len(self._lines)
                if missing <= 0:
                    self._changed.notify()
            if missing < 0:
                break
            if missing > _FEW_ANSWERS:
                time.sleep(_GATHERING_SECONDS)
        with self._changed:
            self._lines += filter(bytes.strip, [started])
            self._output_ended = True
            self._changed.notify()

    def _read_errors(self) -> None:
        with cast(IO[bytes], self._program.stderr) as pipe:
            while block := pipe.read(_BLOCK_BYTES):
                self._errors = (self._errors + block)[-_ERROR_BYTES:]
                self._kept_errors += block[: MAX_ERROR_BYTES - len(self._kept_errors)]

    def wait_for_errors(self) -> None:
        """Gives the thread that reads standard error the time to catch up with what the program has written."""
        pipe = cast(IO[bytes], self._program.stderr)
        deadline = time.monotonic() + _SECONDS_TO_END
        with suppress(OSError, ValueError):  # the pipe may be closed, and Windows cannot ask
            while select.select([pipe], [], [], 0)[0] and time.monotonic() < deadline:
                time.sleep(_GATHERING_SECONDS)
        time.sleep(_GATHERING_SECONDS)

    def ask(self, questions: Sequence[str], timeout: float) -> Iterator[list[bytes]]:
        """Sends all the lines, and yields the answers as they come. `timeout` is the longest wait for the next."""
        with self._changed:
            self._refuse_more()
            self._awaited = len(questions)
        self._questions.put("\n".join([*questions, ""]).encode())
        last_heard = time.monotonic()
        while self._awaited:
            with self._changed:
                self._changed.wait_for(lambda: len(self._lines) >= self._awaited or self._output_ended, _LOOK_SECONDS)
                answers = self._lines[: self._awaited]
                del self._lines[: len(answers)]
                self._awaited -= len(answers)
                has_ended = self._output_ended
            if answers:
                yield answers
                self._has_answered = True
                last_heard = time.monotonic()
            elif has_ended:
                raise ProgramFailed(self._ending())
            elif time.monotonic() - last_heard > self._patience(timeout):
                raise ProgramFailed(
                    f"gave no answer for {timeout:g} {'second' if timeout == 1 else 'seconds'}. "
                    "A program must flush its output after each answer. "
                    "If it only needs longer, set its parameter timeout"
                )
        self._refuse_more()

    def _patience(self, timeout: float) -> float:
        is_compiling = not self._has_answered and _COMPILING in self._errors
        return max(timeout, _COMPILING_SECONDS) if is_compiling else timeout

    def _refuse_more(self) -> None:
        if self._lines:
            line = shown(self._lines[0].decode(errors="replace"))
            raise ProgramFailed(f"wrote a line that it was not asked for: {line}. It must write one for each position")

    def _ending(self) -> str:
        try:
            status = self._program.wait(_SECONDS_TO_END * 4)
        except subprocess.TimeoutExpired:
            return "closed its output before it answered"
        return f"ended with status {status} before it answered" if status >= 0 else f"was killed by signal {-status}"

    def last_errors(self) -> str:
        """The end of its standard error. Close it first, so that all has been read."""
        self._error_reader.join(_SECONDS_TO_END)
        lines = self._errors.decode(errors="replace").strip().splitlines()
        lines = [line for line in lines if not _NODES_OWN_FRAME.match(line)][-_ERROR_LINES:]
        return "\n  ".join(["Its standard error ended with:", *lines]) if lines else ""

    def close(self) -> None:
        """Ends its input, gives it a moment to finish, and then kills whatever is left."""
        if self.is_closed:
            return
        self.is_closed = True
        self._questions.put(None)
        with suppress(subprocess.TimeoutExpired):
            self._program.wait(_SECONDS_TO_END)
        with suppress(OSError):
            if hasattr(os, "killpg"):
                os.killpg(self._program.pid, signal.SIGKILL)
        self._program.kill()
        self._program.wait()
        self._watchdog.kill()
        self._watchdog.communicate()
