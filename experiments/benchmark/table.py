"""How long the browser table takes to answer: whole games against a real `scatlab play`, timed at the client."""

import json
import statistics
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from typing import Any
from urllib.parse import urlsplit

from rows import EFFORT, SCATLAB, Row

TARGET_MS = 50
MIXED = ["hint:level=easy", "hint:level=hard", "card", "tips", "opponent-aware", "suit-commit", "threshold", "hint"]
TABLES = {"3 × `hint`": ["hint"] * 3, "8 × `hint`": ["hint"] * 8, "8 different agents": MIXED}
Timings = dict[str, list[float]]


@contextmanager
def _server() -> Iterator[HTTPConnection]:
    with tempfile.TemporaryDirectory() as saves:
        command = [*SCATLAB, "play", "--port", "0", "--no-browser", "--saves", saves]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
            try:
                if not (url := server.stdout.readline().strip()):
                    raise RuntimeError(f"{' '.join(command)} did not start")
                with closing(HTTPConnection(urlsplit(url).netloc)) as connection:
                    yield connection
            finally:
                server.terminate()


def _play(connection: HTTPConnection, opponents: list[str], seed: int) -> Timings:
    """One game by the Hint's advice, watched to its end. Gives the milliseconds of each request, by kind."""
    timings: Timings = defaultdict(list)

    def ask(kind: str, path: str, body: object = None) -> Any:
        start = time.perf_counter()
        content = json.dumps(body) if body else None
        connection.request("POST" if body else "GET", path, content, {"Content-Type": "application/json"})
        response = connection.getresponse()
        text = response.read()
        timings[kind].append(1000 * (time.perf_counter() - start))
        if response.status != 200:
            raise RuntimeError(f"{path} gave {response.status}: {text.decode()}")
        return json.loads(text)

    started = ask("move", "/api/games", {"opponents": opponents, "seed": seed})
    path = f"/api/games/{started['id']}"
    state = started["state"]
    while not state["outcome"]:
        move = "next" if state["showdown"] else ask("hint", f"{path}/hint?counter={state['counter']}")["move"]
        kind = "watch" if state["out"] else "move"
        state = ask(kind, f"{path}/moves", {"counter": state["counter"], "move": move})["state"]
    ask("review", f"{path}/review")
    return timings


def answers() -> Iterator[Row]:
    every_game = []
    with _server() as connection:
        for name, opponents in TABLES.items():
            games = [_play(connection, opponents, seed) for seed in EFFORT.repeats(5)]
            every_game += games
            moves = [taken for game in games for taken in game["move"]]
            note = f"median {statistics.median(moves):.1f} ms of {len(moves):,}, with the opponents' replies and saving"
            slowest = [max(game["move"]) for game in games]
            yield Row(f"A game's slowest move, against {name}", slowest, "ms", at_most=TARGET_MS, note=note)
    yield Row("The first request after start-up", every_game[0]["move"][:1], "ms", at_most=TARGET_MS)
    yield Row("A game's slowest Hint", [max(game["hint"]) for game in every_game], "ms", at_most=TARGET_MS)
    if watched := [taken for game in every_game for taken in game["watch"]]:
        yield Row("A whole hand among the opponents, once the player is out", watched, "ms")
    yield Row("The review of a whole game", [game["review"][0] for game in every_game], "ms")


MEASUREMENTS = [answers]
