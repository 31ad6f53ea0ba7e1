"""The two versions of scatlab that are measured in turn: this checkout, and the release before it."""

import io
import json
import os
import subprocess
import sys
import tarfile
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from rows import SCRATCH, Finished, scatlab

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
RELEASE = "35fb768"


class Timed(NamedTuple):
    seconds: float
    processor_seconds: float
    hands: int


class Version:
    """The package in a folder. Both versions use this Python and its libraries."""

    def __init__(self, folder: Path) -> None:
        self._environment = {"PYTHONPATH": str(folder)}
        self._timer: subprocess.Popen[str] | None = None

    def command(self, *arguments: object, **environment: str) -> Finished:
        return scatlab(*arguments, env={**self._environment, **environment})

    def call(self, function: str, *arguments: Any, **options: Any) -> Timed:
        """Times a public function in a process that stays, so that only the first call pays for starting up."""
        if self._timer is None:
            self._timer = subprocess.Popen(
                [sys.executable, HERE / "timer.py"],
                cwd=SCRATCH,
                env={**os.environ, **self._environment},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
            )
        try:
            print(json.dumps([function, arguments, options]), file=self._timer.stdin, flush=True)
            return Timed(*json.loads(self._timer.stdout.readline()))
        except BaseException:
            self._timer.kill()
            self._timer = None
            raise


CURRENT = Version(ROOT)


@cache
def release() -> Version:
    archive = subprocess.check_output(["git", "-C", ROOT, "archive", RELEASE, "scatlab"])
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(SCRATCH / RELEASE, filter="data")
    subprocess.run([sys.executable, "-m", "compileall", "-q", SCRATCH / RELEASE], check=True)  # as installing does
    return Version(SCRATCH / RELEASE)
