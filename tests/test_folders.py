import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from scatlab import ScatlabError
from scatlab.folders import claimed_file, claimed_folder, output_folder
from tests.support.hands import record


@contextmanager
def held_by_another(claim):
    with ThreadPoolExecutor(1) as other:
        other.submit(claim.__enter__).result()
        try:
            yield
        finally:
            other.submit(claim.__exit__, None, None, None).result()


@pytest.mark.parametrize(
    ("claimed", "command"),
    [
        ("p.json", "profile log.jsonl --out p.json --overwrite"),
        ("p.report.html", "profile log.jsonl --out p.json"),
        ("chart.png", "review log.jsonl --chart chart.png"),
        ("plot.png", "whatif AS KS 4H --top 9S --plot plot.png"),
        ("page.html", "assess --out page.html"),
        ("model.json", "calibrate --out model.json"),
        ("out/", "run --out out"),
        ("out/", "compare tips random --out out"),
        ("out/", "tune threshold knock=20..25 --out out"),
        ("out/", "hint export out"),
    ],
)
def test_a_command_refuses_what_another_is_writing(cli, tmp_path, claimed, command):
    (tmp_path / "log.jsonl").write_text(json.dumps(record(["KH 9H 8H", "6D 5H 2S"], "knock", "stock 3C 3C")))
    path = tmp_path / claimed
    with held_by_another(claimed_folder(path) if claimed.endswith("/") else claimed_file(path, overwrite=False)):
        result = cli(*command.split())
    assert result.exit_code == 2 and "is in use by another scatlab process" in result.stderr
    assert [file.name for file in tmp_path.rglob("*") if file.is_file()] == ["log.jsonl"]


def test_a_claim_may_be_repeated_by_its_holder_and_refuses_an_earlier_file(tmp_path):
    with claimed_file(tmp_path / "new" / "a", overwrite=False) as path, claimed_file(path, overwrite=False):
        path.touch()
    with pytest.raises(ScatlabError, match="already exists"), claimed_file(path, overwrite=False):
        pass
    assert list(path.parent.iterdir()) == [path]


def test_only_a_folder_that_was_made_and_not_used_is_taken_back(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine").mkdir()
    for out in (None, "new", "mine"):
        with output_folder("run", out) as folder:
            assert folder.is_dir()
    assert [path.name for path in tmp_path.iterdir()] == ["mine"]
