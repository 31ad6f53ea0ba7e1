"""The Hint's speed: as an agent, as a stream, from the command line, and as an ES module."""

import json
import shutil
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from rows import EFFORT, SCATLAB, Row, repeat, run_command, scatlab

from scatlab.game.logs import Log
from scatlab.game.records import write_position

TABLE = ["hint"] * 4
# Times each answer by itself, from a cold start.
NODE_SCRIPT = """
import { readFileSync } from "node:fs";
import { hint } from "./hint.mjs";
const times = readFileSync(0, "utf8").trim().split("\\n").map((line) => {
  const [position, start] = [JSON.parse(line), performance.now()];
  hint(position);
  return performance.now() - start;
});
console.log(JSON.stringify(times));
"""


def _hands_a_second() -> float:
    games = 500 if EFFORT.quick else 15_000
    run = scatlab("run", *TABLE, "--games", games, "--threads", 1, "--no-report", "--json").json()
    return run["hands"] / run["seconds"]


def _positions(folder: Path) -> list[bytes]:
    """Every decision of a recorded tournament, a line each."""
    records = folder / "hands.jsonl"
    lines = []
    scatlab("run", *TABLE, "--games", 1 if EFFORT.quick else 200, "--seed", 1, "--record", records, "--no-report")
    for logged in Log(records).hands():
        finished = logged.hand
        hand = finished.restarted()
        for turn in finished.turns:
            lines.append(write_position(hand.position()))
            hand.act(turn.action, turn.card)
            if turn.throw is not None:
                lines.append(write_position(hand.position()))
                hand.throw(turn.throw)
    return [json.dumps(line).encode() + b"\n" for line in lines]


def _positions_a_second(lines: list[bytes]) -> float:
    """Through pipes, counted from the stream's first answer, so without its start-up."""
    with subprocess.Popen([*SCATLAB, "hint", "--stream"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as stream:

        def ask(asked: list[bytes]) -> None:
            stream.stdin.write(b"".join(asked))
            stream.stdin.flush()

        ask(lines[:1])
        stream.stdout.readline()
        start = time.perf_counter()
        threading.Thread(target=ask, args=[lines]).start()
        answered = sum(stream.stdout.readline().startswith(b'{"move"') for _ in lines)
        seconds = time.perf_counter() - start
    if answered < len(lines):
        raise RuntimeError(f"the stream answered only {answered} of {len(lines)} positions")
    return answered / seconds


def _review_row(folder: Path) -> Row:
    records = folder / "reviewed.jsonl"
    hands = 5 if EFFORT.quick else 200
    scatlab("run", *["tips"] * 4, "--games", 96, "--seed", 1, "--record", records, "--no-report")
    records.write_text("\n".join(records.read_text().splitlines()[:hands]))
    rates = repeat(lambda: hands / scatlab("review", records, "--by", "game", "--json").seconds)
    return Row("`scatlab review --by game`, with start-up", rates, "hands/s", note=f"{hands:,} hands of 4 × `tips`")


def _module_rows(folder: Path, lines: list[bytes]) -> Iterator[Row]:
    scatlab("hint", "export", folder)
    (folder / "time.mjs").write_text(NODE_SCRIPT)
    twice = [run_command("node", folder / "time.mjs", stdin=b"".join(lines * 2)).json() for _ in range(EFFORT.repeats)]
    runs = [run[: len(lines)] for run in twice]
    again = [run[len(lines) :] for run in twice]
    node = f"Node {run_command('node', '--version').stdout.strip()}"
    yield Row("The ES module's mean answer", [sum(run) / len(run) for run in runs], "ms", at_most=2, note=node)
    for when, passes, note in (
        (f"in its first {len(lines):,} answers", runs, "Node's optimising threads share the cores meanwhile"),
        (f"in the next {len(lines):,}", again, ""),
    ):
        slow = [sorted(run)[len(run) * 99 // 100] for run in passes]
        yield Row(f"Its 99th percentile, {when}", slow, "ms", at_most=2, note=note)
    yield Row("Its first answer, before Node has optimised it", [run[0] for run in runs], "ms")


def measure() -> Iterator[Row]:
    yield Row("4 × `hint`, one thread", repeat(_hands_a_second), "hands/s", at_least=50_000)
    with tempfile.TemporaryDirectory() as name:
        lines = _positions(Path(name))
        note = f"{len(lines):,} positions of that table"
        rates = repeat(lambda: _positions_a_second(lines))
        yield Row("`scatlab hint --stream`", rates, "positions/s", at_least=5_000, note=note)
        calls = repeat(lambda: scatlab("hint", "AS KS 4H", "--top", "9S").seconds)
        yield Row("One `scatlab hint` call", calls, "s", at_most=1.5)
        yield _review_row(Path(name))
        if shutil.which("node"):
            yield from _module_rows(Path(name), lines[:5_000])
