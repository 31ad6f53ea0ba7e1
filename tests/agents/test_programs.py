"""JavaScript agents and other programs. tests/agents/test_conformance.py checks how they play."""

import json
import os
import pickle
import re
import shlex
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import scatlab
from scatlab.agents.user.programs.command import split_command
from scatlab.agents.user.programs.process import MAX_ERROR_BYTES
from scatlab.errors import ScatlabError, ScatlabWarning
from scatlab.game.records import read_position
from scatlab.game.rules import Rules
from scatlab.lab.play.chunks import play_chunk
from scatlab.registry import make_agent, with_parameters
from tests.support import own_agents
from tests.support.playing import chunk_of, records_of, tally_of

SUPPORT = Path(own_agents.__file__).parent
PYTHON = shlex.quote(sys.executable)
# It answers well five times, and then does as it is told.
FAILS = """import json, os, sys, time
from own_program import move
open("pids.txt", "a").write(f"{{os.getpid()}} ")
for number, line in enumerate(sys.stdin):
    if number == 5:
        open("asked.txt", "w").write(line)
        print("last words", file=sys.stderr, flush=True)
        {fault}
    print(json.dumps({{"move": move(**json.loads(line))}}), flush=True)
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(SUPPORT / "own_program.py", tmp_path)
    shutil.copy(SUPPORT / "own_agents.mjs", tmp_path)


def program(fault="pass", timeout=100):
    Path("bot.py").write_text(FAILS.format(fault=fault))
    return f"exec:timeout={timeout} {PYTHON} bot.py"


def javascript(body, name="bot.mjs"):
    Path(name).write_text(f'import {{ threshold }} from "./own_agents.mjs";\n{body}')
    return f"{name}:bot:timeout=100"


def started():
    return [int(pid) for pid in Path("pids.txt").read_text().split()]


def is_running(pid):
    status = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()
    return status[:1] not in ("", "Z")


def plays_like(agent, knock):
    return tally_of([agent, "tips"], 8) == tally_of([f"threshold:knock={knock}", "tips"], 8)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("sys.exit(3)", "ended with status 3"),
        ("os.kill(os.getpid(), 9)", "was killed by signal 9"),
        ("print('hello', flush=True); time.sleep(100)", "wrote 'hello', not a line like"),
        ("sys.stdout.buffer.write(b'\\xff\\xfe\\x00\\n')", "not a line like"),
        ("[print('x' * 9999, end='') for _ in iter(int, 1)]", "a line of more than 1,000,000 bytes"),
        ("print(json.dumps({'error': 'no idea'}))", "failed: no idea"),
        pytest.param("time.sleep(100)", "gave no answer for 2 seconds", marks=pytest.mark.slow),
    ],
)
def test_a_program_that_fails_is_ended_and_the_error_shows_its_position(fault, message):
    with pytest.raises(ScatlabError, match=message) as raised:
        tally_of([program(fault, 2 if "no answer" in message else 100), "tips"], 40)
    *_, place, _, position, heading, last_words = str(raised.value).splitlines()
    assert place.startswith("This was with seed 1, in game")
    assert (heading, last_words) == ("Its standard error ended with:", "  last words")
    shown = json.loads(position.removeprefix("The position: "))
    asked = json.loads(Path("asked.txt").read_text())
    assert asked.pop("rules") == Rules().as_dict()
    assert asked.items() <= shown.items()
    assert not is_running(started()[0])


def test_a_line_too_many_is_never_taken_for_an_answer():
    with pytest.raises(ScatlabError, match=r"not asked for|illegal move"):
        tally_of([program("print(json.dumps({'move': 'stock'}))"), "tips"], 40)


def test_blank_lines_windows_line_ends_and_a_byte_order_mark_are_read():
    fault = "sys.stdout.reconfigure(newline='\\r\\n'); print('\\n\\ufeff', end='')"
    assert plays_like(program(fault), 27)


def test_agents_share_a_process_that_starts_late_and_ends_with_the_last_of_them():
    agents = [make_agent(program()) for _ in range(3)]
    assert not Path("pids.txt").exists()
    tally_of(agents, 4)
    tally_of(agents[:2], 4)
    (pid,) = started()
    assert is_running(pid)
    del agents
    assert not is_running(pid)


def test_a_sweep_starts_one_process_and_ends_it_and_its_results_open_without_one():
    scatlab.experiment({"agent": program(), "field": "tips", "games": 4, "sweep": {"players": [2, 3]}}, out="out")
    assert not is_running(*started())
    assert len(scatlab.load("out").cells) == 2
    assert len(started()) == 1


@pytest.mark.slow
def test_a_program_that_hangs_ends_when_the_lab_is_killed():
    script = (
        "import os, sys, time; from scatlab.agents.user.programs.process import Process;"
        "process = Process(['sh', '-c', 'read line; sleep 100 & echo $$ $! > pids.txt; echo ready; wait'],"
        " None, os.environ, bytearray());"
        "list(process.ask(['?'], 100)); print('ready', flush=True); time.sleep(100)"
    )
    environment = os.environ | {"PYTHONPATH": str(SUPPORT.parents[1])}
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, env=environment) as lab:
        assert lab.stdout.readline() == b"ready\n"
        lab.send_signal(signal.SIGKILL)
    deadline = time.monotonic() + 30
    while any(map(is_running, started())):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_commands_parameters_go_in_its_braces_and_no_shell_reads_it():
    Path("my bot.py").write_text(Path("own_program.py").read_text().replace("27", "int(sys.argv[1])"))
    agent = with_parameters(f"exec:timeout=100 {PYTHON} 'my bot.py' {{knock}} > out; $HOME", {"knock": 19})
    assert plays_like(agent, 19)
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("agent", "message"),
    [
        ("exec:", "give a command"),
        ("exec:python 'bot.py", "no closing quotation"),
        ("exec:no-such-program", "no such command"),
        ("exec:own_program.py", r"write \./own_program\.py"),
        ("exec:./own_program.py", "Permission denied"),
        ("exec:timeout=soon cat", "timeout must be a number"),
        ("missing.mjs:bot", "cannot read"),
        ("own_agents.mjs", "name the agent in the file"),
        ("own_agents.mjs:bot:timeout=100", "no function called bot. The functions that it exports: threshold"),
        ("own_agents.mjs:threshold:random=1", "no parameter may be called random"),
    ],
)
def test_a_program_that_cannot_start_says_why_before_any_game(agent, message):
    with pytest.raises(ScatlabError, match=message):
        make_agent(agent).policy()


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("export const bot = (position) => position.hand.nothing.here;", r"TypeError at .*bot\.mjs, line 2"),
        ("export function bot() {}", "illegal move: it gave None"),
        ("export function bot( {", r"(?s)ended with status 1.*bot\.mjs:2.*SyntaxError"),
    ],
)
def test_faults_in_javascript(body, message):
    with pytest.raises(ScatlabError, match=message):
        tally_of([javascript(body), "tips"], 4)


def test_javascript_may_log_wait_and_spell_its_parameters_its_own_way():
    agent = javascript("""export async function bot(position, { knockAt }) {
      console.log("thinking");
      return threshold(position, { knock: knockAt });
    }""")
    assert plays_like(f"{agent},knockAt=18", 18)
    assert plays_like(f"{agent},KNOCKAT=22", 22)


def test_javascript_is_shown_what_a_plain_agent_is_and_its_chance_is_seeded():
    agent = javascript("""import { appendFileSync } from "node:fs";
    export function bot(position, { random }) {
      appendFileSync("seen.jsonl", JSON.stringify([position, random(), random(), Math.random()]) + "\\n");
      return threshold(position, {});
    }""")
    rules = {"bus": True, "lives": 1}
    expected = []

    def watcher(view):
        expected.append([view.position | {"rules": view.rules.as_dict()}, view.random])
        return own_agents.plain(view)

    for player in (watcher, agent, agent):
        records_of([player, "tips", "random"], 18, rules=rules)
    # A question that is put again, in the same run or in the next, must give the very same line.
    seen = [json.loads(line) for line in set(Path("seen.jsonl").read_text().splitlines())]
    assert sorted((each[:2] for each in seen), key=lambda each: each[1]) == sorted(expected, key=lambda each: each[1])
    assert all(read_position(each[0]).rules == Rules(**rules) for each in seen)
    later = [number for each in seen for number in each[2:]]
    assert len(set(later)) == len(later)
    assert sum(later) / len(later) == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize("imported", ["own_agents.mjs", "own_program.py"])
def test_imports_are_part_of_the_agent_and_travel_with_it(imported):
    text = javascript("export const bot = threshold;") if imported.endswith("mjs") else program()
    agent = make_agent(text)
    assert plays_like(agent, 27)
    assert Path(imported).absolute() in agent.files
    packed = pickle.dumps(agent)
    Path(imported).write_text(Path(imported).read_text().replace("27", "15"))
    assert plays_like(text, 15)
    for file in agent.files:
        file.unlink()
    del agent  # and so its process
    assert plays_like(pickle.loads(packed), 27)


@pytest.mark.parametrize(
    ("key", "reading"),
    [
        ("T", "const { T = 27 } = options; const limit = [T].find((t) => t);"),
        ("KNOCK", "const limit = { KNOCK: 27, ...options }.KNOCK; // when to knock"),
        ("Limit", 'const limit = options["Limit"] ?? 27;'),
    ],
)
def test_another_word_in_the_code_does_not_take_a_parameters_value(key, reading):
    source = Path("own_agents.mjs").read_text()
    Path("own_agents.mjs").write_text(re.sub(r'(?<!")\bknock\b', "least", source))
    agent = javascript(f"""export function bot(position, options) {{
      {reading}
      return threshold(position, {{ least: limit }});
    }}""")
    assert plays_like(f"{agent},{key}=18", 18)


def test_a_parameter_that_is_only_the_name_of_a_move_is_warned_of():
    Path("bot.mjs").write_text('export const bot = (position, { limit }) => (limit ? "knock" : "stock");')
    with pytest.warns(ScatlabWarning, match="may ignore its parameter 'knock'"):
        make_agent("bot.mjs:bot:knock=18")


def test_a_commands_braces_may_spell_a_key_in_any_way():
    spelt = make_agent("exec:minGain=2 knock-at=18 bot {minGain} {knock-at}")
    assert spelt.identity == make_agent("exec:bot 2 18").identity


@pytest.mark.parametrize("value", ["very bold", "it's", "a,b", "", "C:\\bots"])
def test_a_swept_value_stays_one_word_and_its_label_can_be_typed_again(value):
    swept = make_agent("exec:style=a bot {style}", changes={"style": value})
    assert swept.identity == make_agent(swept.label).identity == make_agent(f"exec:bot {shlex.quote(value)}").identity


def test_on_windows_a_command_keeps_its_backslashes():
    words = split_command(r'python C:\bots\my.py "D:\my bots\#1\"', on_windows=True)
    assert words == ["python", "C:\\bots\\my.py", "D:\\my bots\\#1\\"]
    assert split_command(r"python my\ bot.py", on_windows=False) == ["python", "my bot.py"]


def test_a_programs_files_are_those_that_it_reads_or_is_given_but_not_its_log():
    Path("knock.json").write_text("18")
    Path("helper.cjs").write_text('exports.knock = +require("fs").readFileSync(__dirname + "/kn" + "ock.json");')
    Path("log.csv").write_text("old\n")
    agent = make_agent(
        javascript("""import { appendFileSync } from "node:fs"; import { knock } from "./helper.cjs";
        export const bot = (position, { log }) => appendFileSync(log, ".") ?? threshold(position, { knock });""")
        + ",log=log.csv"
    )
    assert plays_like(agent, 18)
    assert {file.name for file in agent.files} == {"bot.mjs", "own_agents.mjs", "helper.cjs", "knock.json"}

    Path("bot.sh").write_text(f"exec {PYTHON} -S own_program.py")
    agent = make_agent("exec:timeout=100 sh bot.sh knock.json")
    assert plays_like(agent, 27)
    assert {file.name for file in agent.files} == {"bot.sh", "knock.json"}


@pytest.mark.parametrize("language", ["python", "javascript"])
def test_a_program_that_reads_a_file_again_after_an_edit_is_stopped(language):
    Path(".knock").write_text("22")
    Path("rereads.py").write_text(
        "import json, sys\nfrom own_program import move\nfor line in sys.stdin:\n"
        "    open('.knock').close()\n    print(json.dumps({'move': move(**json.loads(line))}), flush=True)"
    )
    body = 'import fs from "node:fs";\nexport const bot = (at) => threshold(at, { knock: +fs.readFileSync(".knock") });'
    table = [f"exec:timeout=100 {PYTHON} rereads.py" if language == "python" else javascript(body), "tips"]

    def edit(done, total):
        if done:
            Path(".knock").write_text("5")

    with pytest.raises(ScatlabError, match=r"\.knock was changed during play") as still_running:
        scatlab.run(table, games=40, threads=1, progress=edit)
    assert still_running and scatlab.run(table, games=8).complete


def test_a_program_that_fails_after_an_edit_is_told_of_the_edit():
    Path(".knock").write_text("22")
    body = 'import fs from "node:fs";\nexport const bot = (at) => threshold(at, { knock: JSON.parse(read()) });'
    agent = javascript(body + '\nconst read = () => fs.readFileSync(".knock", "utf8");')

    def edit(done, total):
        if done:
            Path(".knock").write_text("not JSON")

    with pytest.raises(ScatlabError, match=r"\.knock was changed during play"):
        scatlab.run([agent, "tips"], games=40, threads=1, progress=edit)


def test_a_programs_standard_error_is_kept_up_to_a_limit():
    agent = make_agent(program())
    play_chunk(chunk_of([agent, "tips"], 4))
    assert (agent.take_stderr(), agent.take_stderr()) == ("last words\n", "")
    agent = make_agent(program("sys.stderr.write('x' * 3_000_000)"))
    play_chunk(chunk_of([agent, "tips"], 4))
    assert len(agent.take_stderr()) == MAX_ERROR_BYTES


def test_off_turns_a_javascript_switch_off():
    agent = javascript("export const bot = (position, { hasty }) => threshold(position, { knock: hasty ? 10 : 25 });")
    assert plays_like(f"{agent},hasty=off", 25)
    assert plays_like(f"{agent},hasty=yes", 10)


def test_a_parameter_may_be_read_in_a_file_that_the_bot_imports():
    assert plays_like(javascript("export const bot = threshold;") + ",knock=18", 18)


def test_typescript_plays_where_node_can_run_it_and_otherwise_says_what_to_do():
    Path("limits.ts").write_text("export const limit: number = 18;")
    body = 'import { limit } from "./limits.ts";\nexport const bot = (at: object) => threshold(at, { knock: limit });'
    agent = make_agent(javascript(body, "bot.ts"))
    version = subprocess.run([shutil.which("node"), "--version"], capture_output=True, text=True).stdout
    if tuple(map(int, version.strip("v\n").split("."))) >= (22, 6):
        assert plays_like(agent, 18)
        assert (Path("limits.ts").absolute() in agent.files, agent.take_stderr()) == (True, "")
    else:
        with pytest.raises(ScatlabError, match=r"is TypeScript, which needs Node\.js 22\.6 .* esbuild bot\.ts"):
            agent.policy()


def test_a_javascript_bot_that_keeps_state_is_refused_and_one_with_a_cache_is_not():
    counting = "let turns = 0; export const bot = (position) => threshold(position, { knock: 31 - (++turns % 20) });"
    with pytest.raises(ScatlabError, match="two moves in one position"):
        scatlab.run([javascript(counting), "tips"], games=40, seed=1)
    caching = "let knock; export const bot = (position) => threshold(position, { knock: (knock ??= 25) });"
    cached = scatlab.run([javascript(caching, "cached.mjs"), "tips"], games=40, seed=1)
    assert list(cached.summary.wins) == list(scatlab.run(["threshold:knock=25", "tips"], games=40, seed=1).summary.wins)
