"""Questions put to the commands and the public API, whose answers must stay the same in every release.

With release 0.2.0 (commit 35fb768) installed, `python questions.py` in this folder writes the stored files beside it.
"""

import hashlib
import json
from pathlib import Path

from click.testing import CliRunner

import scatlab
from scatlab.cli import main

HERE = Path(__file__).parent
EXPERIMENTS = ("sweep", "gauntlet")
FRAMES = ("summary", "tables", "places", "lives_lost", "knocks", "endings", "seat_effect")
NEW_RULES = {"tie_break": "high_card", "thirty_one": "knocker_pays", "first_knock": "shows"}
TABLES = {
    "new rules": (["threshold:knock=14", "tips", "opponent-aware"], NEW_RULES),
    "lowest pays": (["threshold:knock=31", "suit-commit"], {"thirty_one": "lowest"}),
    "own agents": (["bot.py:steady", "forms.py:compiled", "forms.py:batched"], {}),
    "hint heads-up": (["hint:model=model.json", "card:model=model.json"], {}),
    "hint at four": (["hint:model=model.json", "hint:model=model.json,level=medium", "tips", "tips"], {}),
    "players": (["player:file=players.json", "player:file=players.json,name=tips"], {}),
}
TUNING = {"agent": "threshold", "ranges": {"knock": "20..26", "min_gain": "1,5"}, "field": "tips", "seed": 18}
# What these commands print is the same, and they may print more.
COMMANDS = {
    "run": "run tips threshold:knock=25 --games 200 --seed 1 --no-report",
    "sweep": "sweep threshold knock=23..24 players=2,3 --games 120 --seed 2 --no-report",
    "compare": "compare tips random --players 3 --seed 3",
    "report": "report gauntlet --out page.html",
    "replay": "replay log.jsonl",
}
# These keep their keys, though their figures may become more exact.
ESTIMATING_COMMANDS = {
    "hint": "hint KS,9S,4H --top 8S --model model.json",
    "whatif": "whatif KS,9S,4H --top 8S --field tips --me tips --rollouts 200 --seed 4 --model model.json",
    "review": "review log.jsonl --model model.json",
    "profile": "profile log.jsonl --out new-players.json --no-report --model model.json",
    "tune": "tune threshold knock=22,25 --games 2000 --seed 5 --no-report",
}


def plain(frame):
    return json.loads(frame.to_json(orient="columns"))


def digest(frame, columns=None):
    columns = columns or list(frame.columns)
    return {"columns": columns, "rows": hashlib.sha256(frame[columns].to_csv(index=False).encode()).hexdigest()}


def frames(results):
    return {name: plain(getattr(results, name)) for name in FRAMES if name != "knocks"}


def table_answers(name):
    agents, rules = TABLES[name]
    record = Path("played.jsonl")
    results = scatlab.run(agents, games=48, seed=17, rules=rules, record=record)
    hands = hashlib.sha256(record.read_bytes()).hexdigest()
    record.unlink()
    return {"records": hands, "summary": plain(results.summary)}


def tune(out):
    return scatlab.tune(TUNING["agent"], TUNING["ranges"], field="tips", games=20_000, seed=TUNING["seed"], out=out)


def tuning_answers(tuning):
    tables = {name: plain(getattr(tuning, name)) for name in ("summary", "trials", "scans", "importance")}
    return {"agent": tuning.agent, "parameters": tuning.parameters, "win_rate": tuning.win_rate, **tables}


def printed(command):
    done = CliRunner().invoke(main, [*command.split(), "--json"], catch_exceptions=False)
    assert done.exit_code == 0, done.stderr
    return json.loads(done.stdout)


def keys(value, path=""):
    """The path of every key in a JSON value."""
    if isinstance(value, dict):
        return {found for key, each in value.items() for found in {f"{path}/{key}", *keys(each, f"{path}/{key}")}}
    if isinstance(value, list):
        return {found for each in value for found in keys(each, path)}
    return set()


def figures(value):
    """A JSON value without the keys that hold a time, a path, a version or a sentence."""
    if isinstance(value, dict):
        passing = ("seconds", "hands_per_second", "out", "report", "version", "threads", "finding", "command")
        return {key: figures(each) for key, each in value.items() if key not in passing}
    if isinstance(value, list):
        return [figures(each) for each in value]
    return value


if __name__ == "__main__":
    scatlab.run(["tips", "threshold:knock=20"], games=4, seed=19, record="log.jsonl")
    scatlab.profile("log.jsonl", out="players.json", model="model.json")
    stored = {name: scatlab.experiment(f"{name}.toml", out=name) for name in EXPERIMENTS}
    scatlab.compare("tips", "random", players=3, seed=20, out="comparison")
    stored["comparison"] = scatlab.load("comparison")
    answers = {
        "tables": {name: table_answers(name) for name in TABLES},
        "stored": {name: frames(results) for name, results in stored.items()},
        "rows": {name: digest(getattr(stored["sweep"], name)()) for name in ("hand_rows", "knock_rows")},
        "tuning": tuning_answers(tune("tuning")),
        "printed": {name: figures(printed(command)) for name, command in COMMANDS.items()},
        "keys": {name: sorted(keys(printed(command))) for name, command in ESTIMATING_COMMANDS.items()},
    }
    Path("answers.json").write_text(json.dumps(answers) + "\n")
