"""The cache is tried on small kernels, as the real ones take long to compile."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numba
import pytest

import scatlab
from scatlab.engine.jit import entry

KERNEL = """
from scatlab.engine.jit import entry
from scatlab.constants import ANSWER

@entry
def answer():
    return ANSWER
"""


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


def test_a_constant_changed_in_any_file_is_compiled_in(tmp_path, cache):
    package = shutil.copytree(
        Path(scatlab.__file__).parent, tmp_path / "scatlab", ignore=shutil.ignore_patterns("*.pyc")
    )
    (package / "kernel.py").write_text(KERNEL)
    command = [sys.executable, "-B", "-c", "from scatlab.kernel import answer; print(answer())"]
    for answer in (32, 40):
        (package / "constants.py").write_text(f"ANSWER = {answer}\n")
        done = subprocess.run(
            command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": ""}, capture_output=True, text=True
        )
        assert done.stdout == f"{answer}\n", done.stderr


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
