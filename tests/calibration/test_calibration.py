import json
import re
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest
from filelock import FileLock

from scatlab import Hint, Rules, ScatlabError, calibrate
from scatlab.calibration.keeping import Kept, comparison_text, replaces
from scatlab.calibration.train.growing import random_network
from scatlab.errors import ScatlabWarning
from scatlab.folders import claimed_file
from scatlab.hint.net.model import SHIPPED, load_model
from scatlab.hint.net.weights import Weights
from scatlab.stats import Estimate
from tests.support.playing import tally_of

BRIEF = {"minutes": 0.02, "positions": 3000, "players": [2, 3], "threads": 2, "report": False}


@pytest.mark.slow
def test_a_short_calibration_from_scratch_beats_the_baseline(cli, tmp_path):
    options = ["--minutes", 0.02, "--positions", 400_000, "--players", 4, "--seed", 1, "--threads", 2, "--json"]
    result = cli("calibrate", "--out", "models/new.json", "--from-scratch", *options)
    done = json.loads(result.stdout)
    model = load_model(tmp_path / "models/new.json")
    tally = tally_of(["hint:model=models/new.json"] + ["threshold:knock=25"] * 3, 6000, seed=77)
    assert tally.wins[0] / tally.games > 0.3
    assert done["network_replaced"] and done["positions"] == model.history[0]["positions"] >= 400_000
    assert "Training" in result.stderr and "9 players" in model.caveat(Rules(), 9)
    assert (
        "--from-scratch" in (tmp_path / done["report"]).read_text()
        and "Tips" in (tmp_path / done["card_page"]).read_text()
    )
    assert not list(tmp_path.glob("models/*.partial"))


@pytest.mark.slow
def test_the_seed_and_the_positions_fix_the_network(tmp_path):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        calibrate(tmp_path / name, seed=seed, from_scratch=True, **BRIEF)
    a, b, c = (load_model(tmp_path / name).network.tobytes() for name in "abc")
    assert a == b != c
    assert {path.name for path in tmp_path.iterdir()} == {name + end for name in "abc" for end in ("", ".card.html")}


@pytest.mark.slow
def test_a_weaker_network_never_replaces_a_model(tmp_path):
    shutil.copy(SHIPPED, out := tmp_path / "model.json")
    done = calibrate(out, seed=1, from_scratch=True, **BRIEF)
    assert not done.network_replaced and done.gain < -0.1
    assert load_model(out).network.tobytes() == load_model().network.tobytes()
    assert load_model(out).history == load_model().history


@pytest.mark.slow
def test_a_stronger_network_does(tmp_path):
    replace(load_model(), weights=Weights.of(random_network(0)), history=[]).save(out := tmp_path / "model.json")
    done = calibrate(out, seed=1, from_scratch=True, **BRIEF | {"positions": 60_000})
    assert done.network_replaced and done.gain > 0.05 and len(load_model(out).history) == 1


@pytest.mark.slow
def test_it_calibrates_for_house_rules_against_a_users_own_agent(tmp_path):
    rules = Rules(pat=True, throw_back="none", min_knock=20, lives=2)

    def drawer(view):
        return view.hand[0] if view.drawn is not None else "stock"

    calibrate(out := tmp_path / "club", rules=rules, field=[drawer, "tips"], seed=3, **BRIEF)
    model = load_model(out)
    assert model.caveat(rules) is None and model.caveat(Rules()) is not None
    assert model.history[-1]["field"] == ["drawer", "tips"]


@pytest.mark.slow
def test_progress_and_the_report_speak_of_the_users_field(cli, tmp_path):
    options = ["--minutes", 0.02, "--positions", 3000, "--players", 2, "--seed", 4, "--keep-card"]
    result = cli("calibrate", "--out", "club.json", "--field", "tips", *options)
    comparison = result.stdout.splitlines()[1]
    page = (tmp_path / "club.report.html").read_text()
    assert "against 1 × tips" in result.stderr and "threshold" not in result.stderr
    assert "the shipped one: against tips" in comparison and comparison in page
    assert not re.search(r"--effort \S{7}", page) and load_model(tmp_path / "club.json").card == load_model().card


@pytest.mark.parametrize(
    ("gain", "compared_with", "other_rules", "words"),
    [
        (-0.001, "shipped", False, "level with the shipped one.* The model keeps the shipped one"),
        (0.001, "shipped", False, "level with the shipped one.* The model holds the new one"),
        (0.001, "earlier", False, "level with the earlier one.* The model keeps the earlier one"),
        (
            0.012,
            "earlier",
            False,
            "stronger .* 1.2 points higher .95% interval 0.8 to 1.6.. The model holds the new one",
        ),
        (
            -0.012,
            "shipped",
            False,
            "weaker .* 1.2 points lower .95% interval 0.8 to 1.6.. The model keeps the shipped one",
        ),
        (-0.001, "shipped", True, "level .* The model holds the new one, because .* your rules"),
    ],
)
def test_the_verdict_says_which_network_is_kept_and_why(gain, compared_with, other_rules, words):
    replaced = replaces(Estimate.around(gain, 0.002), compared_with, other_rules)
    assert re.search(words, comparison_text(Kept(replaced, False, gain, 0.002, compared_with), ["tips"]))


@pytest.mark.slow
def test_levels_alone_win_what_was_asked_on_new_deals_and_change_nothing_else(cli, tmp_path):
    options = ["--field", "threshold:knock=22", "--players", 2, "--rule", "lives=1", "--seed", 1]
    result = cli("calibrate", "--out", "club.json", "--levels", "45,55,95%", *options)
    model = load_model(tmp_path / "club.json")
    for level, target in (("easy", 0.45), ("medium", 0.55)):
        agents = [f"hint:model=club.json,level={level}", "threshold:knock=22"]
        tally = tally_of(agents, 40_000, seed=5, rules={"lives": 1})
        assert tally.wins[0] / tally.games == pytest.approx(target, abs=0.01)
    assert "Only the levels were set" in result.stdout
    assert re.search(r"medium +1 × threshold:knock=22 +55% ", result.stdout)
    assert "Level hard cannot win 95% against 1 × threshold:knock=22" in result.stderr
    assert model.weights == load_model().weights and model.card == load_model().card
    assert "--levels 45,55,95 " in model.history[-1]["command"]


@pytest.mark.slow
def test_levels_set_under_a_house_rule_can_be_followed_by_training_for_it(tmp_path, monkeypatch):
    monkeypatch.setattr("scatlab.calibration.calibrator._ASKED_LEVELS_SECONDS", 0.1)
    out = tmp_path / "club.json"
    with pytest.warns(ScatlabWarning):
        calibrate(out, levels="20,30,40", rules={"lives": 1}, seed=1)
    with pytest.raises(ScatlabError, match="holds a model for"):
        calibrate(out, rules={"lives": 2}, seed=1, **BRIEF)
    assert calibrate(out, rules={"lives": 1}, seed=1, keep_card=True, **BRIEF).network_replaced
    model = load_model(out)
    assert model.caveat(Rules(lives=1)) is None and model.levels.targets["easy"] == 0.2


@pytest.mark.slow
def test_after_ctrl_c_it_goes_on_from_where_it_was(tmp_path):
    out = tmp_path / "model"
    options = BRIEF | {"positions": 30_000, "from_scratch": True}
    shares = []

    def stop_half_way(share, doing):
        if share > 0.3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        calibrate(out, progress=stop_half_way, **options)
    stopped = load_model(tmp_path / "model.partial").history[-1]
    with pytest.raises(ScatlabError, match=r"different one, which this finishes: scatlab calibrate .*--seed"):
        calibrate(out, rules={"lives": 1}, **options)
    done = calibrate(out, progress=lambda share, doing: shares.append(share), **options)
    assert done.seed == stopped["seed"] and shares[0] > 0.3 and shares == sorted(shares)
    assert load_model(out).history[-1]["curve"][: len(stopped["curve"])] == stopped["curve"]


@pytest.mark.slow
def test_after_ctrl_c_in_the_report_only_the_report_is_left(tmp_path):
    out = tmp_path / "model"
    stages = []

    def stop_in_the_report(share, doing):
        if doing == "Measuring strength":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        calibrate(out, from_scratch=True, progress=stop_in_the_report, **BRIEF | {"report": True})
    stored = out.read_bytes()
    done = calibrate(out, from_scratch=True, progress=lambda share, doing: stages.append(doing), **BRIEF)
    assert not stages and out.read_bytes() == stored and not (tmp_path / "model.partial").exists()
    assert done.network_replaced and done.seed == load_model(out).history[-1]["seed"]


@pytest.mark.slow
def test_a_kill_leaves_the_model_whole_and_the_work_resumable(tmp_path):
    shutil.copy(SHIPPED, out := tmp_path / "model.json")
    process = subprocess.Popen([sys.executable, "-m", "scatlab", "calibrate", "--out", out, "--players", "2,3"])
    try:
        while not (tmp_path / "model.json.partial").exists():
            assert process.poll() is None
            time.sleep(0.1)
    finally:
        process.kill()
        process.wait()
    assert out.read_bytes() == SHIPPED.read_bytes()
    trained = load_model(tmp_path / "model.json.partial").history[-1]["positions"]
    assert calibrate(out, **BRIEF | {"positions": 1}).positions == trained > 0


def test_two_models_whose_pages_have_one_name_cannot_be_calibrated_at_once(tmp_path):
    with claimed_file(tmp_path / "club.card.html", True), ThreadPoolExecutor(1) as other:
        assert "in use" in str(other.submit(calibrate, tmp_path / "club", **BRIEF).exception())


@pytest.mark.slow
def test_an_older_model_gains_risks_and_keeps_most_of_its_strength(tmp_path):
    older = Path(__file__).parent.parent / "released" / "v0_2" / "model.json"
    options = BRIEF | {"positions": 150_000, "players": 4, "keep_card": True}
    done = calibrate(tmp_path / "new.json", start=older, seed=1, **options)
    before, after = (Hint(model).ask("AS KS 9S", top="2D", turn=3) for model in (older, tmp_path / "new.json"))
    risks = {option["move"]: option["loses_life"] for option in after["options"]}
    assert after["move"] == before["move"] and risks["knock"] < 0.1 and risks["knock"] < risks["take"]
    assert done.network_replaced and done.gain > -0.06 and "the starting one" in done.comparison


def test_a_second_calibration_of_one_model_is_refused(tmp_path):
    with FileLock(tmp_path / ".model.lock"), pytest.raises(ScatlabError, match="in use"):
        calibrate(tmp_path / "model", **BRIEF)


@pytest.mark.parametrize("name", ["club.card.html", "club.report.html"])
def test_a_new_model_never_overwrites_the_pages_of_another(cli, tmp_path, name):
    (tmp_path / name).write_text("mine")
    result = cli("calibrate", "--out", "club.json")
    assert result.exit_code == 2 and f"{name} already exists" in result.stderr
    assert (tmp_path / name).read_text() == "mine"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--out", "notes.txt"], "not a model"),
        (["--out", "shipped.json", "--rule", "lives=5"], "holds a model for default rules, not for lives=5"),
        (["--out", "."], "is a folder"),
        (["--out", "notes.txt/model"], "cannot write"),
        (["--out", "m" * 300], "name too long"),
        (["--out", "~no-such-user", "--minutes", "0"], "minutes must be"),
        (["--out", "m", "--minutes", "0"], "minutes must be"),
        (["--out", "m", "--players", "4,10"], "players must be"),
        (["--out", "m", "--field", "tip"], "tips"),
        (["--out", "m", "--field", "hint:level=expert"], "too slow"),
        (["--out", "m", "--parts", "heads-on"], "heads_up"),
        (["--out", "m", "--levels", "15,25"], "like 15,25,35"),
        (["--out", "m", "--levels", "35,25,15"], "must rise"),
        (["--out", "m", "--levels", "0.15,0.25,0.35"], "percentage"),
        (["--out", "m", "--self-play", "55"], "self_play must be"),
    ],
)
def test_bad_input_is_refused_before_any_work(cli, tmp_path, arguments, message):
    (tmp_path / "notes.txt").write_text("mine")
    shutil.copy(SHIPPED, tmp_path)
    result = cli("calibrate", *arguments)
    assert result.exit_code == 2 and message in result.stderr
    assert (tmp_path / "notes.txt").read_text() == "mine" and len(list(tmp_path.iterdir())) == 2
