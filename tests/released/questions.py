"""Questions put to the public API, whose answers must stay the same in every release.

With release 0.1.0 (commit 6c813f8) installed, `python questions.py` in this folder writes the stored files beside it.
"""

import hashlib
import json
import tempfile
from pathlib import Path

import scatlab

HERE = Path(__file__).parent
EXPERIMENTS = ("sweep", "round-robin")
FRAMES = ("summary", "tables", "places", "lives_lost", "knocks", "endings", "seat_effect")
OTHER_RULES = {"bus": True, "trips": 30.5, "pat": True, "throw_back": "none", "knock_tie": "loses", "min_knock": 15}
SHORT_HANDS = {"lives": 1, "empty_stock": "showdown", "turn_limit": 20, "first_round_knock": False, "trips": "none"}
TABLES = {
    "default": (["threshold:knock=25", "suit-commit", "opponent-aware", "tips"], {}),
    "other rules": (["random", "tips", "card:model=model.json"], OTHER_RULES),
    "short hands": (["threshold:knock=31", "threshold:knock=30", "random:knock_chance=0.01"] * 3, SHORT_HANDS),
    "reshuffles": (["threshold:knock=31"] * 7, {"lives": 1, "throw_back": "any"}),
    "parts": (
        [
            "threshold:by_turn=19/22/25,by_players=27/26,per_turn=0.5,min_gain=3,reach=24",
            "tips:collecting=count,discarding=weigh,caution=0.8",
            "suit-commit:knocking=card,discarding=random,commit_cards=3",
            "random:collecting=suit,discarding=guard,guard_cost=5",
        ],
        {"knock_penalty": 3, "knock_tie": "shares"},
    ),
    "hint": (["hint:model=model.json", "hint:model=model.json,level=easy", "card:model=model.json"], {}),
    "hint by other rules": (["hint:model=model.json", "hint:model=model.json,level=hard"], OTHER_RULES),
    "own agent": (["own_agent.py:patient", "tips"], {}),
}
HINT_QUESTIONS = [
    {"hand": "KS 9S 4H", "top": "8S"},
    {"hand": "AS KS 4H", "top": "2D", "drawn": "9S", "players": 2, "turn": 3},
    {"hand": "7C 7D 2S", "top": "7H", "players": 6, "knocked": 2},
    {"hand": "TD 9D 8D", "top": "3C", "players": 3, "lives": "1,2,3", "next_took": "QC", "turn": 2},
]


def frames(results):
    return {name: json.loads(getattr(results, name).to_json(orient="columns")) for name in FRAMES}


def table_answers(name):
    """A digest of every hand played, and the tallies. Agents' paths start from this folder."""
    agents, rules = TABLES[name]
    with tempfile.TemporaryDirectory() as folder:
        record = Path(folder) / "hands.jsonl"
        results = scatlab.run(agents, games=100, seed=7, rules=rules, record=record)
        digest = hashlib.sha256(record.read_bytes()).hexdigest()
    tallies = frames(results)
    tallies["knocks"] = hashlib.sha256(json.dumps(tallies["knocks"]).encode()).hexdigest()
    return {"records": digest, "frames": tallies}


def experiment_answers(results):
    answers = frames(results)
    answers["knocks"] = hashlib.sha256(json.dumps(answers["knocks"]).encode()).hexdigest()
    return answers


def comparison_answers():
    found = scatlab.compare("tips", "threshold:knock=25", players=3, seed=8).as_dict()
    return {name: found[name] for name in ("difference", "games", "verdict", "win_rate_a", "field")}


def hint_moves():
    hint = scatlab.Hint("model.json")
    best = [hint.ask(**question)["options"][0] for question in HINT_QUESTIONS]
    return [{key: option[key] for key in ("move", "value")} for option in best]


def replayed():
    return json.loads(scatlab.replay("records.jsonl").to_json(orient="columns"))


if __name__ == "__main__":
    scatlab.run(["tips", "random"], games=4, seed=9, rules=OTHER_RULES, record="records.jsonl", out="run")
    answers = {
        "tables": {name: table_answers(name) for name in TABLES},
        "stored": {name: experiment_answers(scatlab.experiment(f"{name}.toml", out=name)) for name in EXPERIMENTS},
        "comparison": comparison_answers(),
        "hint": hint_moves(),
        "replayed": replayed(),
    }
    answers["stored"]["run"] = experiment_answers(scatlab.load("run"))
    Path("answers.json").write_text(json.dumps(answers) + "\n")
