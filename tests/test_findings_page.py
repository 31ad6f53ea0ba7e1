import re
from pathlib import Path

import pytest

from scatlab.hint.advice.card_tips import corrected_tips
from scatlab.hint.net.model import load_model

EXPERIMENTS = Path(__file__).parent.parent / "experiments"


@pytest.fixture
def studies(monkeypatch):
    monkeypatch.syspath_prepend(EXPERIMENTS)
    import rebuild

    return rebuild


def linked_results(root):
    page = (root / "docs" / "explanation" / "findings.md").read_text(encoding="utf-8")
    return [root / path for path in re.findall(r"\]\(\.\./\.\./(results/[^)]+)\)", page)]


@pytest.mark.slow
def test_one_command_rebuilds_every_study_and_a_named_one_leaves_the_rest(studies, tmp_path):
    runner = studies.StudyRunner(tmp_path, games=300, threads=1)
    studies.rebuild(list(studies.STUDIES), runner)
    page = tmp_path / "docs" / "explanation" / "findings.md"
    whole = page.read_text(encoding="utf-8")
    assert re.findall(r"<!-- study: (\S+)", whole) == list(studies.STUDIES)
    assert not re.search(r"\bnan\b|np\.|\{\{", whole)
    played = {path.stem for path in EXPERIMENTS.glob("studies/*.toml")}
    assert {path.stem for path in tmp_path.rglob("*.csv")} == played | {
        "hint",
        "hint-gains",
        "search",
        "starting-hands",
    }
    assert len(linked_results(tmp_path)) > 6 and all(path.exists() for path in linked_results(tmp_path))
    assert runner.doubts, "so few games cannot support every sentence"

    page.write_text(whole.replace("### A life", "stale").replace("### By turn", "kept"), encoding="utf-8")
    studies.rebuild(["worth"], runner)
    assert page.read_text(encoding="utf-8") == whole.replace("### By turn", "kept")


def test_the_shipped_findings_have_their_pictures():
    links = linked_results(EXPERIMENTS.parent)
    assert links and all(path.exists() for path in links)


def test_the_findings_are_about_the_model_that_ships():
    shipped = load_model()
    page = (EXPERIMENTS.parent / "docs" / "explanation" / "findings.md").read_text(encoding="utf-8")
    commands = [run["command"] for run in shipped.history if run["positions"]]
    assert all(text in page for text in (*commands, *corrected_tips(shipped.card)))


def test_an_interval_is_never_rounded_down(studies):
    from findings.figures import Estimate, percent, points

    assert points(Estimate(-0.0123, -0.0124, -0.0122)) == "−1.2 ± 0.1"
    assert percent(Estimate(0.25, 0.2479, 0.2521)) == "25.0 ± 0.3%"
