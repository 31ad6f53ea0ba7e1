import json

import pytest
from click.testing import CliRunner

from scatlab.cli import main
from tests.support.positions import EXAMPLE

QUICK = ["--field", "threshold:knock=25", "--me", "threshold", "--rollouts", "500", "--seed", "1"]


def run(*arguments, **options):
    return CliRunner().invoke(main, [*map(str, arguments)], **options)


def test_whatif_prints_its_tables_and_draws_its_plot(tmp_path):
    picture = tmp_path / "plots" / "moves.svg"
    result = run("whatif", "AS KS 4H", "--top", "9S", "--players", 3, *QUICK, "--plot", picture)
    assert result.exit_code == 0
    assert all(text in result.stdout for text in ("Take 9♠", "Loses a life", "2 (threshold:knock=25)", "Assumed:"))
    assert "Chance of winning the game" in picture.read_text(encoding="utf-8")
    assert "already exists" in run("whatif", "AS KS 4H", "--top", "9S", "--plot", picture).stderr


def test_a_position_reads_alike_from_a_windows_file_and_from_standard_input(tmp_path):
    file = tmp_path / "position.json"
    file.write_bytes(json.dumps(EXAMPLE, indent=2).replace("\n", "\r\n").encode("utf-8-sig"))
    answer = json.loads(run("whatif", "--position", file, *QUICK, "--json").stdout)
    assert answer == json.loads(run("whatif", "--position", "-", *QUICK, "--json", input=json.dumps(EXAMPLE)).stdout)
    assert list(answer["options"][0]) == ["move", "value", "ci95", "gap", "gap_ci95", "loses_life"]
    assert sum(answer["seats"][0]["scores"].values()) == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize(
    ("arguments", "text", "message"),
    [
        (["whatif"], "", "give either your cards"),
        (["whatif", "--position", "-"], "{", "standard input must hold one position as JSON"),
        (["whatif", "--position", "-"], "[]", "standard input: a position must be a JSON object"),
        (["whatif", "AS KS 4H", "--top", "9S", "--plot", "moves.doc"], "", "Choose from: png, svg, pdf"),
        (["whatif", "AS KS 4H", "--top", "9S", "--field", "hint:level=expert"], "", "Use hint in its place"),
        (["exploit", "hint:level=expert"], "", "Use hint in its place"),
    ],
)
def test_bad_input_gets_one_message(arguments, text, message):
    result = run(*arguments, input=text)
    assert result.exit_code == 2 and message in result.stderr


def test_exploit_says_how_to_get_its_result_again():
    arguments = ["exploit", "threshold:knock=15", "--players", 2, "--rule", "lives=1", "--seed", 1]
    assert "give --seed 1 --games 8" in run(*arguments, "--minutes", 0).stdout
    answer = json.loads(run(*arguments, "--games", 2, "--json").stdout)
    assert answer["ci95"][0] < answer["gain"] < answer["ci95"][1] and answer["games"] == 2
