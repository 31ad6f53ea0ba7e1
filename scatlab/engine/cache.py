"""The disk cache of compiled code. It only ever saves time: whatever goes wrong with it, the code is compiled again.

numba's own cache misses a change to a callee or a constant in another file, and fails on a damaged file or a full disk.
"""

import hashlib
import os
import pickle
import re
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
import numba
import platformdirs
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.registry import cpu_target
from numba.core.serialize import dumps

from scatlab.engine.fingerprint import fingerprint
from scatlab.engine.progress import announce
from scatlab.errors import ScatlabError
from scatlab.files import write_file

KEPT_SECONDS = 30 * 24 * 3600
MOST_BYTES = 200 * 2**20  # all of scatlab's code takes about 5 MB
_CHECKSUM_BYTES = hashlib.sha256().digest_size
# Earlier releases made a folder for each version of their source.
_OUR_FILE = re.compile(r"(compiled|[0-9a-f]{16})/scatlab\.[\w.]+-[0-9a-f]{16}")


def _root() -> Path:
    return Path(os.environ.get("SCATLAB_CACHE") or numba.config.CACHE_DIR or platformdirs.user_cache_dir("scatlab"))


@cache
def prune(root: Path) -> None:
    """Deletes the code that has gone unused for a month, and then the least recently used until the rest fits."""
    files = []
    for path in root.glob("*/scatlab.*"):
        if _OUR_FILE.fullmatch(path.relative_to(root).as_posix()):
            with suppress(OSError):  # another process may be pruning too
                status = path.stat()
                files.append((status.st_mtime, status.st_size, path))
    total = 0
    for used, size, path in sorted(files, reverse=True):
        total += size
        if total > MOST_BYTES or used < time.time() - KEPT_SECONDS:
            with suppress(OSError):
                path.unlink()
                path.parent.rmdir()  # fails unless it is empty


class DiskCache(NullCache):  # type: ignore[misc]
    """The cache of one function. `variant` describes whatever it takes from outside scatlab, such as a user's code."""

    def __init__(self, function: Callable[..., Any], variant: str = "") -> None:
        self._function = function
        self._variant = variant
        self._fingerprint = ""

    def _path(self, signature: Any) -> Path:
        # Not at import, since the function may use names that its module defines further down.
        self._fingerprint = self._fingerprint or fingerprint(self._function)
        config = numba.config
        versions = (sys.implementation.cache_tag, numba.__version__, llvmlite.__version__)
        options = (config.BOUNDSCHECK, config.OPT, config.LOOP_VECTORIZE, config.SLP_VECTORIZE)
        processor = cpu_target.target_context.codegen().magic_tuple()
        facts = (versions, options, processor, self._fingerprint, str(signature), self._variant)
        key = hashlib.sha256(repr(facts).encode()).hexdigest()[:16]
        return _root() / "compiled" / f"{self._function.__module__}.{self._function.__name__}-{key}"

    def holds(self, signature: Any) -> bool:
        return os.access(self._path(signature), os.R_OK)

    def read(self, signature: Any) -> bytes | None:
        path = self._path(signature)
        with suppress(OSError):
            content = path.read_bytes()
            checksum = content[:_CHECKSUM_BYTES]
            compiled = content[_CHECKSUM_BYTES:]
            if checksum == hashlib.sha256(compiled).digest():
                with suppress(OSError):
                    path.touch()
                return compiled
        return None

    def write(self, signature: Any, compiled: bytes) -> None:
        path = self._path(signature)
        with suppress(OSError, ScatlabError):
            prune(_root())
            path.parent.mkdir(parents=True, exist_ok=True)
            write_file(path, hashlib.sha256(compiled).digest() + compiled)

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        if compiled := self.read(signature):
            return CompileResult._rebuild(context, *pickle.loads(compiled))
        announce()
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        if not result.library.has_dynamic_globals:  # addresses that hold in this process alone
            self.write(signature, dumps(result._reduce()))
