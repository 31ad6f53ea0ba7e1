"""The Hint's speed: as a stream, from the command line, and as an ES module."""

import json
import subprocess
import threading
import time
from collections.abc import Iterator
from functools import cache

from rows import EFFORT, SCATLAB, SCRATCH, Row, repeat, run_command, scatlab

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


@cache
def _positions() -> list[bytes]:
    """Every decision of a recorded tournament, a line each."""
    records = SCRATCH / "hands.jsonl"
    lines = []
    scatlab("run", *TABLE, "--games", EFFORT.scaled(24), "--seed", 1, "--record", records, "--no-report")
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


def command_line() -> Iterator[Row]:
    lines = _positions()
    note = f"{len(lines):,} positions from games among four Hints"
    rates = repeat(lambda: _positions_a_second(lines), 3)
    yield Row("`scatlab hint --stream`", rates, "positions/s", at_least=5_000, note=note)
    calls = repeat(lambda: scatlab("hint", "AS KS 4H", "--top", "9S").seconds, 3)
    yield Row("One `scatlab hint` call", calls, "s", at_most=1.5)


def es_module() -> Iterator[Row]:
    lines = _positions()[:3_000]
    folder = SCRATCH / "exported"
    scatlab("hint", "export", folder)
    (folder / "time.mjs").write_text(NODE_SCRIPT)
    twice = [run_command("node", folder / "time.mjs", stdin=b"".join(lines * 2)).json() for _ in EFFORT.repeats(3)]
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


MEASUREMENTS = [command_line, es_module]
