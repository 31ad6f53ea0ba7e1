"""The disk cache of compiled code. It only ever saves time: whatever goes wrong with it, the code is compiled again.

numba's own cache misses a change to a callee or a constant in another file, and fails on a damaged file or a full disk.
"""

import hashlib
import os
import pickle
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps

from scatlab.errors import ScatlabError
from scatlab.files import write_file

_PACKAGE = Path(__file__).parent.parent
_IMPORT = re.compile(r"^from (scatlab[\w.]*) import (.*)", re.MULTILINE)
_CHECKSUM_BYTES = hashlib.sha256().digest_size


@cache
def _source_digest(module: str) -> str:
    """A digest of the module's source, and of every module of the package that it imports, however indirectly."""
    sources: dict[str, str] = {}
    waiting = [module]
    while waiting:
        name = waiting.pop()
        path = _PACKAGE.parent.joinpath(*name.split(".")).with_suffix(".py")
        if name not in sources and path.is_file():
            sources[name] = path.read_text(encoding="utf-8")
            for package, names in _IMPORT.findall(sources[name]):
                waiting += [package, *(f"{package}.{each}" for each in names.split(", "))]
    return hashlib.sha256(repr(sorted(sources.items())).encode()).hexdigest()[:16]


@cache
def _announce_compiling() -> None:
    print("Compiling for this machine. It takes some seconds, once.", file=sys.stderr, flush=True)


class DiskCache(NullCache):  # type: ignore[misc]
    """The cache of one function. `variant` tells apart functions that are made at run time under one name."""

    def __init__(self, function: Callable[..., Any], variant: str = "") -> None:
        self._name = f"{function.__module__}.{function.__name__}"
        self._variant = variant
        # Read at import, so that an edit made while this process runs cannot lend its name to the old code.
        self._sources = _source_digest(function.__module__)

    def _path(self, signature: Any, codegen: Any) -> Path:
        root = os.environ.get("SCATLAB_CACHE") or numba.config.CACHE_DIR or platformdirs.user_cache_dir("scatlab")
        compiler = (sys.implementation.cache_tag, numba.__version__, numba.config.BOUNDSCHECK, codegen.magic_tuple())
        key = hashlib.sha256(repr((compiler, str(signature), self._variant)).encode()).hexdigest()[:16]
        return Path(root) / self._sources / f"{self._name}-{key}"

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        with suppress(OSError):
            content = self._path(signature, context.codegen()).read_bytes()
            checksum = content[:_CHECKSUM_BYTES]
            compiled = content[_CHECKSUM_BYTES:]
            if checksum == hashlib.sha256(compiled).digest():
                return CompileResult._rebuild(context, *pickle.loads(compiled))
        _announce_compiling()
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        if result.library.has_dynamic_globals:  # addresses that hold in this process alone
            return
        path = self._path(signature, result.codegen)
        compiled = dumps(result._reduce())
        with suppress(OSError, ScatlabError):
            path.parent.mkdir(parents=True, exist_ok=True)
            write_file(path, hashlib.sha256(compiled).digest() + compiled)
