import json
from pathlib import Path

import pytest
from matplotlib.figure import Figure

from scatlab import assess, plots
from scatlab.calibration.assess.assessment import SIZES
from scatlab.calibration.assess.reliability import Reliability
from scatlab.calibration.matches import Matches
from scatlab.hint.net.model import SHIPPED, load_model
from scatlab.threads import thread_count

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def assessment():
    return assess(effort=0.1, seed=2026)


@pytest.fixture(scope="module")
def checks():
    """More games than the assessment above has, whose noise alone could put a decile three points out."""
    model = load_model()
    return Reliability(model, Matches(model.rules, 1013, thread_count()), SIZES, seconds=25)


@pytest.fixture
def few_games(monkeypatch):
    monkeypatch.setattr("scatlab.calibration.matches._FEWEST_GAMES", 30)


def test_the_chances_are_honest(checks):
    """They allow for ordinary opponents in this hand, so among Hints they are a little high."""
    chances = checks.chances()
    assert len(chances) == 10 and (chances["high"] - chances["low"]).max() < 0.08
    assert chances["said"].between(chances["low"] - 0.01, chances["high"] + 0.04).all()


def test_the_gaps_between_moves_agree_with_rollouts(checks):
    gaps = checks.gaps().query("positions > 1000")
    noise = gaps["high"] - gaps["low"]  # about four standard errors
    assert len(gaps) >= 6 and noise.max() < 0.02
    assert ((gaps["found"] - gaps["said"]).abs() < 0.1 * gaps["said"] + noise).all()


def test_the_safety_of_a_knock_is_honest(checks):
    filled = checks.knock_safety().query("positions > 1000")
    assert len(filled) >= 5 and (filled["said"] - filled["found"]).abs().max() < 0.05


def test_the_risk_of_every_move_is_honest(checks):
    filled = checks.risks().query("positions > 3000")
    assert set(filled["players"]) == set(SIZES) and len(filled) > 25
    assert ((filled["said"] - filled["found"]).abs() < 0.035 + (filled["high"] - filled["found"])).all()


def test_a_high_knock_is_worth_what_it_says_and_agrees_with_its_risk(checks):
    knocks = checks.high_knocks()
    agreement = checks.knock_agreement().iloc[0]
    assert len(knocks) == 9 and (knocks["said"] - knocks["found"]).abs().max() < 0.04
    assert agreement["knocks"] > 5000 and agreement["outside"] == 0


def test_the_checks_find_the_faults_of_an_older_model():
    older = load_model(Path(__file__).parent.parent / "released" / "v0_2" / "model.json")
    checks = Reliability(older, Matches(older.rules, 1, 1), [2], seconds=2)
    agreement = checks.knock_agreement().iloc[0]
    assert checks.risks().empty and agreement["outside"] > 0.02 * agreement["knocks"]


def test_it_is_above_par_against_every_built_in_agent(assessment):
    assert len(assessment.fields) == 35 and (assessment.fields["win_rate"] > assessment.fields["par"]).all()


def test_it_knocks_on_good_hands_and_not_on_bad_ones(assessment):
    heads_up = assessment.knocks.query("players == 2 and turn == 2").set_index("score")["knock_rate"]
    assert heads_up[12] < 0.02 and heads_up[26] > 0.7


def test_its_departures_gain_and_its_own_cards_matter_most(assessment):
    departures = assessment.departures
    assert departures["low"].iloc[-1] > 0.2 and (departures["high"] > 0).all()
    assert departures["share_of_turns"].iloc[:-1].between(0.005, 0.5).all()
    assert assessment.inputs["inputs"][0] == "own cards"


@pytest.mark.parametrize(
    "name",
    [
        "learning_curve",
        "field_strength",
        "reliability",
        "move_costs",
        "knock_reliability",
        "risk_reliability",
        "knock_chart",
        "departures",
        "input_worths",
    ],
)
def test_each_plot_draws_on_the_axes_given(assessment, name):
    ax = Figure().add_subplot()
    assert getattr(plots, name)(assessment, ax) is ax and ax.has_data()


def test_the_command_writes_the_same_page_on_any_threads_and_overwrites_nothing(cli, tmp_path, few_games):
    (rival := tmp_path / "<b>rival.json").write_bytes(SHIPPED.read_bytes())
    arguments = ["assess", "--rival", rival, "--effort", 0.001, "--seed", 5]
    result = cli(*arguments, "--out", "a.html", "--threads", 1, "--json")
    cli(*arguments, "--out", "b.html", "--threads", 2)
    page = (tmp_path / "a.html").read_text()
    assert page == (tmp_path / "b.html").read_text() and "&lt;b&gt;rival" in page and "<b>rival" not in page
    assert len(json.loads(result.stdout)["headline"]) == 7
    refused = cli(*arguments, "--out", "a.html")
    assert refused.exit_code == 2 and "already exists" in refused.stderr


def test_rivals_with_the_same_file_name_are_both_measured(cli, tmp_path, few_games):
    for folder in "ab":
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "m.json").write_bytes(SHIPPED.read_bytes())
    result = json.loads(cli("assess", "--rival", "a/m.json", "--rival", "b/m.json", "--effort", 0.001, "--json").stdout)
    assert {"hint:model=a/m.json", "hint:model=b/m.json"} <= {row["agent"] for row in result["headline"]}
    assert "b/m.json" in (tmp_path / result["report"]).read_text()
