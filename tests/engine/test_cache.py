"""The cache is tried on small kernels, as the real ones take long to compile."""

import importlib
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numba
import pytest

import scatlab
from scatlab.engine import fingerprint
from scatlab.engine.jit import entry

# A package of its own. Its compiled code reaches a value in each of the ways that scatlab's does.
PACKAGE = {
    "plain.py": """
import numpy as np
NUMBER = 1
TABLE = np.zeros(5000, "i8")
TABLE[2500] = 2
LAYOUT = np.dtype([("bytes", "u1", (3,))])
IN_MODULE = 4
IN_INTRINSIC = 5
UNUSED = 6
""",
    "helpers.py": """
from numba import types
from scatlab.engine.intrinsics import intrinsic, stack_record
from scatlab.engine.jit import inline
from sample.plain import IN_INTRINSIC, LAYOUT, TABLE

new_record = stack_record(LAYOUT)

def _constant(context):
    return context.get_constant(types.int64, IN_INTRINSIC)

@intrinsic
def built(typing):
    return types.int64(), lambda context, builder, signature, arguments: _constant(context)

@inline
def helper():
    return TABLE[2500] + len(new_record().bytes) + built() + 7
""",
    "kernel.py": """
from scatlab.engine.jit import entry
from sample import helpers, plain
from sample.plain import NUMBER

@entry
def answer():
    return NUMBER + plain.IN_MODULE + helpers.helper()
""",
}


def double(number):
    return 2 * number


def compile_double():
    """Returns the answer, and whether it came from the cache."""
    compiled = entry(double)
    return compiled(21), bool(compiled.stats.cache_hits)


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SCATLAB_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def sample(tmp_path, monkeypatch, cache):
    """Imports the package afresh after an edit. Returns its answer, and whether that came from the cache."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    (tmp_path / "sample").mkdir()

    def run(old="", new=""):
        for name, text in PACKAGE.items():
            (tmp_path / "sample" / name).write_text(text.replace(old, new))
        importlib.invalidate_caches()
        fingerprint._source.cache_clear()
        try:
            answer = importlib.import_module("sample.kernel").answer
            return answer(), bool(answer.stats.cache_hits)
        finally:
            for name in [name for name in sys.modules if name.partition(".")[0] == "sample"]:
                del sys.modules[name]

    return run


def test_an_edit_to_anything_that_is_compiled_in_compiles_again(sample):
    assert sample() == (22, False)
    for old in ("NUMBER = 1", "] = 2", "(3", "IN_MODULE = 4", "IN_INTRINSIC = 5", "+ 7"):
        assert sample(old, old[:-1] + str(int(old[-1]) + 10)) == (32, False), old


def test_an_edit_to_a_plain_file_that_changes_no_such_value_compiles_nothing(sample):
    assert sample() == (22, False)
    assert sample("UNUSED = 6", "UNUSED = 7  # a comment") == (22, True)
    assert sample("NUMBER = 1", "NUMBER = 3 - 2") == (22, True)


def test_the_real_code_has_the_same_fingerprint_in_another_process_after_edits_to_plain_files(tmp_path):
    package = shutil.copytree(
        Path(scatlab.__file__).parent, tmp_path / "scatlab", ignore=shutil.ignore_patterns("*.pyc")
    )
    for file in package.rglob("*.py"):
        if not re.search(r"numba|engine\.(jit|alongside)|@step|@intrinsic", file.read_text()):
            file.write_text(file.read_text() + "# edited\n")
    code = """
from scatlab.engine.fingerprint import fingerprint
from scatlab.engine.loop import advance
from scatlab.agents.builtin.discarding.best import throw_best
from scatlab.hint.net.player import _play
prints = [fingerprint(each) for each in (advance, throw_best.function, _play)]
"""
    here = {}
    exec(code, here)
    command = [sys.executable, "-B", "-c", code + "print(prints)"]
    done = subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": ""}, capture_output=True, text=True)
    assert done.stdout == f"{here['prints']}\n", done.stderr


def stored(cache, name, days_unused=0):
    path = cache / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(bytes(100))
    os.utime(path, (time.time() - days_unused * 24 * 3600,) * 2)
    return path


def test_compiling_deletes_code_that_is_long_unused_and_nothing_else(cache):
    key = "0123456789abcdef"
    old = [stored(cache, f"{folder}/scatlab.engine.loop.advance-{key}", 31) for folder in ("compiled", "f" * 16)]
    kept = [
        stored(cache, f"compiled/scatlab.recent-{key}", 29),
        stored(cache, f"{key}/scatlab.notes.txt", 99),
        stored(cache, f"mine/scatlab.engine.loop.advance-{key}", 99),
    ]
    compile_double()
    assert [path.exists() for path in [*old, old[1].parent, *kept]] == [False] * 3 + [True] * 3


def test_a_full_cache_loses_what_was_used_least_recently(cache, monkeypatch):
    monkeypatch.setattr("scatlab.engine.cache.MOST_BYTES", 250)
    files = [stored(cache, f"compiled/scatlab.f-{days:016}", days) for days in range(4)]
    compile_double()
    assert [file.exists() for file in files] == [True, True, False, False]


def test_code_that_is_loaded_counts_as_used(cache):
    compile_double()
    [file] = cache.glob("*/*")
    os.utime(file, (0, 0))
    assert compile_double() == (42, True)
    assert file.stat().st_mtime > 0


@pytest.mark.parametrize("damage", [lambda old: b"", lambda old: old[: len(old) // 2], lambda old: old[:-9] + bytes(9)])
def test_a_damaged_file_is_compiled_again_and_mended(cache, damage):
    assert compile_double() == (42, False)
    [file] = cache.glob("*/*")
    file.write_bytes(damage(file.read_bytes()))
    assert compile_double() == (42, False)
    assert compile_double() == (42, True)


def test_a_full_disk_only_loses_the_cache(cache, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", full)
    assert compile_double() == (42, False)
    assert not list(cache.glob("*/*"))


def test_a_users_own_numba_code_is_left_alone(cache):
    assert numba.njit(double)(21) == 42
    assert not cache.exists()
