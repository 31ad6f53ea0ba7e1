import codecs
import re
import shlex
import shutil
from functools import partial

import pytest

import scatlab
from scatlab.lab.experiments import experiment_plan
from scatlab.lab.spec.value_lists import every_value, read_items
from scatlab.registry import make_agent
from tests.released.questions import HERE as RELEASED
from tests.support.own_agents import Batched, plain
from tests.support.results import AGENT_FILE, SWEEP, assert_same

FILE = """\
games = 1000
seed = 7
agent = "threshold"
field = "tips"

[rules]
bus = true

[sweep]
knock = "24..25"
field.knock = [26]
"""


def cells(**keys):
    return experiment_plan(keys, {}).results.cells


def test_each_cell_is_the_run_of_its_table_on_the_same_seed():
    results = scatlab.experiment(SWEEP)
    assert (results.kind, results.dimensions, results.complete) == ("sweep", ("players", "knock"), True)
    assert [cell.name for cell in results.cells][:2] == ["players=2, knock=20", "players=2, knock=25"]
    assert results.cells[2].labels == ("threshold:knock=20", "tips", "tips")
    for cell in results.cells:
        assert cell.tally == scatlab.run(cell.labels, games=2000, seed=5).cells[0].tally
    assert_same(results, scatlab.experiment(SWEEP, threads=3))


@pytest.mark.parametrize(
    ("keys", "kind", "tables"),
    [
        ({"agents": ["tips", "random"]}, "table", ["tips random"]),
        ({"agent": "tips", "players": 3}, "table", ["tips tips tips"]),
        (
            {"kind": "Round-Robin", "agents": ["tips", "random", "card"]},
            "round robin",
            ["tips random", "tips card", "random card"],
        ),
        (
            {"kind": "round robin", "agents": ["tips", "random", "card"], "players": 3},
            "round robin",
            ["tips random card"],
        ),
        ({"agents": ["tips", "card"], "field": "random", "players": 2}, "gauntlet", ["tips random", "card random"]),
        ({"agent": "tips", "field": ["random", "card"], "players": 4}, "gauntlet", ["tips random card random"]),
        (
            {"agent": "tips", "players": 2, "sweep": {"field": ["random", "card"]}},
            "sweep",
            ["tips random", "tips card"],
        ),
        ({"agents": ["tips", "tips"], "sweep": {"agent2.floor": [20]}}, "sweep", ["tips tips:floor=20"]),
        ({"agents": {"A": "tips"}, "players": 2, "sweep": {"floor": [20]}}, "sweep", ["A:floor=20 A"]),
        (
            {"agent": "threshold", "players": 2, "sweep": {"by_turn": [[20, 22]]}},
            "sweep",
            ["threshold:by_turn=20/22 threshold"],
        ),
    ],
)
def test_the_tables_of_each_kind(keys, kind, tables):
    results = experiment_plan(keys, {}).results
    assert (results.kind, [" ".join(cell.labels) for cell in results.cells]) == (kind, tables)


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("0..0.3:0.1", [0, 0.1, 0.2, 0.3]),
        ("0 .. 1 STEP 0.5", [0, 0.5, 1]),
        ({"from": 0, "to": 1}, [0, 1]),
        ("0.25, 1", [0.25, 1]),
        ("0.125,1.000", [0.125, 1]),
        ([0.5, "0..1"], [0.5, 0, 1]),
        (range(2), [0, 1]),
        (0.5, [0.5]),
    ],
)
def test_lists_and_ranges(written, meant):
    assert [cell.swept["caution"] for cell in cells(agent="opponent-aware", sweep={"caution": written})] == meant


def test_house_rules_and_lives_are_swept_and_stored(tmp_path):
    grid = {"trips": [30.5, "None"], "rules": {"bus": ["no", True]}, "start_lives": [1], "field.start_lives": [2]}
    results = scatlab.sweep("tips", grid, players=3, games=900, seed=1, out=tmp_path)
    assert [(cell.rules.trips, cell.rules.bus) for cell in results.cells] == [
        (30.5, False),
        (30.5, True),
        (None, False),
        (None, True),
    ]
    assert {cell.start_lives for cell in results.cells} == {(1, 2, 2)}
    assert (results.ranking["high"] < 1 / 3).all()
    assert_same(results, scatlab.load(tmp_path))


@pytest.mark.parametrize("agent", [plain, Batched])
def test_the_parameters_of_a_function_or_class_are_swept(agent):
    own, built_in = (
        scatlab.sweep(each, {"knock": [20, 25]}, field="tips", players=2, games=100, seed=1)
        for each in (agent, "threshold")
    )
    assert own.cells[1].labels[0] == f"{agent.__name__}:knock=25"
    assert [cell.tally for cell in own.cells] == [cell.tally for cell in built_in.cells]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"gmaes": 5}, "unknown key 'gmaes'. Did you mean 'games'?"),
        ({"games": 0.5}, "games must be"),
        ({"games": True}, "games must be"),
        ({"seed": -1}, "seed must be"),
        ({"kind": "leage"}, "kind: unknown"),
        ({"kind": "round robin"}, "field: a round robin has no field"),
        ({"agent": "treshold"}, "agent, with sweep.knock = 20: unknown agent 'treshold'. Did you mean 'threshold'?"),
        ({"agent": 5}, "agent: an agent is a text"),
        ({"agent": None}, "agents: nobody plays"),
        ({"agents": ["tips"]}, "agent and agents both"),
        ({"field": []}, "field: give at least one"),
        ({"field": "tips:knock=40"}, "field: agent 'tips:knock=40': knock must be"),
        ({"field": ["tips"] * 9}, "field: a table needs 2 to 9"),
        ({"rules": {"buss": True}}, "rules: unknown house rule 'buss'"),
        ({"players": 4}, "sweep.players: it is also set by players"),
        ({"keep": ["hand"]}, "keep: unknown table 'hand'"),
        ({"start_lives": [1, 2]}, "start_lives: give a number for each of the 3 players"),
        ({"sweep": [1]}, "sweep must map"),
        ({"sweep": {"knock": "30..32"}}, "sweep.knock = 32"),
        ({"sweep": {"nock": [1]}}, "sweep.nock = 1: agent 'threshold:nock=1': unknown parameter"),
        ({"sweep": {"knock": []}}, "sweep.knock: give at least one"),
        ({"sweep": {"knock": [20, "20"]}}, "sweep.knock: a value is given twice"),
        ({"sweep": {"knock": "1,000"}}, "sweep.knock: '1,000' is ambiguous"),
        ({"sweep": {"knock": "1..1,000"}}, "sweep.knock: '1..1,000' is ambiguous"),
        ({"sweep": {"per_turn": "0,05"}}, "sweep.per_turn: '0,05' is ambiguous"),
        ({"sweep": {"knock": "20.000,25"}}, "20.000 could mean 20 or 20000"),
        ({"sweep": {"knock": "10..20.000"}}, "20.000 could mean 20 or 20000"),
        ({"sweep": {"knock": "17...31"}}, "sweep.knock: write a range like 17..31"),
        ({"sweep": {"per_turn": "0.1..0.9"}}, "only one value. Add a step, like 0.1..0.9:0.2"),
        ({"sweep": {"knock": "25..20"}}, "sweep.knock: a range must go up"),
        ({"sweep": {"knock": {"form": 1, "to": 2}}}, "sweep.knock: write a range as"),
        ({"sweep": {"knock": "0..999999999999"}}, "sweep.knock: there are too many values"),
        ({"sweep": {"knock": "0..31", "turn_limit": "20..1000"}}, "sweep: this makes 31,392 cells"),
        ({"sweep": {"knock": [1], "agent.knock": [2]}}, "sweep.agent.knock: sweep.knock sweeps the same"),
        ({"sweep": {"players": [1]}}, "sweep.players: players must be"),
        ({"sweep": {"bus": ["maybe"]}}, "sweep.bus: bus must be"),
        ({"sweep": {"start_lives": [4]}}, "sweep.start_lives: an agent's lives must be"),
        ({"sweep": {"agent5.knock": [4]}}, "sweep.agent5.knock: a table has only 4"),
        ({"sweep": {"feild.knock": [4]}}, "sweep.feild.knock: sweep a parameter"),
        ({"field": None, "agent": ["tips", "card"]}, "sweep.players: the 2 agents are the whole table"),
        ({"agent": ["tips", "tips"]}, "two agents are called 'tips'"),
    ],
)
def test_a_mistake_is_reported_by_key(change, message):
    with pytest.raises(scatlab.ScatlabError, match=re.escape(message)):
        scatlab.experiment(SWEEP | change)


@pytest.mark.parametrize(
    "content",
    [
        codecs.BOM_UTF8 + FILE.replace("\n", "\r\n").encode(),
        FILE.encode("utf-16"),
        FILE.replace(" =", "\xa0=").encode(),
        FILE.replace("1000", "1_000").replace("true", "True").encode(),
        FILE.replace("1000", "1e3").replace("seed", "Seed").replace("[sweep]\nknock", "[SWEEP]\nKNOCK").encode(),
        FILE.replace("1000", '"1e3"').replace("threshold", "Threshold").replace("bus", "BUS").encode(),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, content):
    (tmp_path / "clean.toml").write_text(FILE)
    (tmp_path / "other.toml").write_bytes(content)
    assert_same(scatlab.experiment(tmp_path / "clean.toml"), scatlab.experiment(tmp_path / "other.toml"))


@pytest.mark.filterwarnings("ignore:The strategy card was")
def test_a_models_path_starts_from_the_experiments_folder(tmp_path):
    model = shutil.copy(RELEASED / "model.json", tmp_path / "mine.json")
    (tmp_path / "own.toml").write_text('agent = "card:model=mine.json"')
    (cell,) = experiment_plan(tmp_path / "own.toml", {}).results.cells
    assert cell.labels[0] == "card:model=mine.json"
    assert cell.identities[0] == make_agent(f"card:model={model}").identity


def test_a_best_value_at_an_end_of_its_range_is_pointed_out():
    def sweep(values, key="knock"):
        return scatlab.sweep("threshold", {key: values}, field="tips", games=5000, seed=1)

    with pytest.warns(UserWarning, match="The best knock, 20, is at the top of the range"):
        assert sweep([10, 15, 20]).at_edge == ["knock"]
    with pytest.warns(UserWarning, match="The best min_gain, 5, is at the bottom of the range"):
        assert sweep([15, 5], "min_gain").at_edge == ["min_gain"]
    assert sweep([1, 5, 15], "min_gain").edge_warnings() == []


def test_functions_with_one_name_are_told_apart():
    agents = [partial(plain, knock=20), partial(plain, knock=25)]
    labels = [cell.labels[0] for cell in cells(agents=agents, field="tips")]
    assert labels == ["plain:knock=20", "plain:knock=25"]


def test_bad_toml_is_reported_by_file_and_line(tmp_path):
    (tmp_path / "bad.toml").write_text(FILE.replace('"24..25"', "24..25"))
    with pytest.raises(scatlab.ScatlabError, match=r"bad.toml is not valid TOML.*line 10.*quotes"):
        scatlab.experiment(tmp_path / "bad.toml")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("1000", "20.000", "games is ambiguous"),
        ("[26]", "[26.000]", "sweep.field.knock: a value is ambiguous"),
        ("1000", "1,000", "line 1.*like 20_000"),
    ],
)
def test_a_number_in_a_file_is_never_misread(tmp_path, old, new, message):
    (tmp_path / "bad.toml").write_text(FILE.replace(old, new))
    with pytest.raises(scatlab.ScatlabError, match=message):
        scatlab.experiment(tmp_path / "bad.toml")


def test_a_list_that_looks_like_one_number_is_pointed_out():
    with pytest.warns(UserWarning, match="the two values 1 and 500"):
        assert every_value(read_items("1,500")) == [1, 500]


def test_an_agents_file_is_found_beside_the_experiment_and_the_command_repeats_it(cli, tmp_path):
    (folder := tmp_path / "my study").mkdir()
    (folder / "mine.py").write_text(AGENT_FILE)
    (folder / "own.toml").write_text('agent = "mine.py:eager"\nfield = "tips"\ngames = 96\nsweep.knock = [21]')
    results = scatlab.experiment("my study/own.toml")
    assert results.cells[0].labels[0] == "mine.py:eager:knock=21"
    assert cli(*shlex.split(results.command)[1:], "--out", "again", "--no-report").exit_code == 0
    assert_same(results, scatlab.load("again"))
