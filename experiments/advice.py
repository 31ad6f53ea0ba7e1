"""Measures the Hint's reasons and the levels of both exported scripts, and rewrites results/advice.md.

It also rewrites the size and the win rate of each script in docs/how-to/shipping.md.

python experiments/advice.py
"""

import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

import scatlab
from scatlab.agents.base import Agent
from scatlab.calibration.levels import share_at
from scatlab.calibration.matches import Matches
from scatlab.engine.dealing import mix
from scatlab.engine.intrinsics import call, record_at, u64
from scatlab.engine.jit import address_of
from scatlab.engine.lanes import Policy
from scatlab.engine.layout import DRAWING, DRAWN, KNOCK, LANES, STOCK, THIRTY_ONE, VIEW
from scatlab.engine.scoring import score
from scatlab.files import write_file
from scatlab.game.cards import parse_card
from scatlab.game.logs import Log
from scatlab.game.position import Position
from scatlab.game.rules import DEFAULT_RULES
from scatlab.hint.advice.phrases import SENTENCES
from scatlab.hint.advice.reviews import moves_of
from scatlab.hint.export.card_data import LAPSES
from scatlab.hint.net.model import LEVELS, USUAL_PLAYERS
from scatlab.registry import make_agent
from scatlab.stats import mean, share

ROOT = Path(__file__).parents[1]
SHIPPING = ROOT / "docs" / "how-to" / "shipping.md"
SEED = 15
THREADS = 2
GAMES = 20_000
SIZES = (2, 3, 4, 6, 9)
PLAYERS = ("hint", "tips", "hint:level=easy", "threshold:knock=25", "card", "suit-commit")
TABLES = (["hint", "hint"], *(PLAYERS[:size] for size in (2, 3, 4, 6)))
POSITIONS_A_TABLE = 20_000
PAGE = """# The Hint's advice and its levels

Made by `python experiments/advice.py`, with the shipped model.

## Reasons

The Hint was asked about {positions:,} positions of simulated games among strong and ordinary agents, at tables of two
to six.

| Measure | Found |
| --- | --- |
| Kinds of sentence | {kinds} |
| Words in a reason: the median, the 95th percentile and the most | {median:.0f}, {usual:.0f} and {most} |
| Hints that give up points of a hand of 22 or more | {given_up:,} |
| Of those, for less than half a point of the chance of winning | {for_little:,} |
| Hints that are not the move of the agent `hint` | {not_agents:,} |

## Levels

The share of about {games:,} games won against `tips` in every other seat, by the number of players, with 95% intervals.
The aim of a level is to win as many times as often as each opponent at every size of table. The card's levels are
played by a compiled copy of the rule in `card.js`.

| Player | {sizes} |
| --- | {rules} |
{levels}
"""
_HASTY_KNOCK = 19
_LAPSING = np.dtype([("code", "u8"), ("settings", "u8"), ("lapses", "f8", (4,))])
_as_view = record_at(VIEW)
_as_lapsing = record_at(_LAPSING)


def _play_with_lapses(view_pointer: Any, lapsing_pointer: Any) -> None:
    view = _as_view(view_pointer)
    lapsing = _as_lapsing(lapsing_pointer)
    call(lapsing.code, view, lapsing.settings)
    for lane in range(LANES if view.phase == DRAWING else 0):
        first, second, third = view.cards[0, lane], view.cards[1, lane], view.cards[2, lane]
        top = view.cards[DRAWN, lane]
        by_take = max(score(first, second, top, 0), score(first, third, top, 0), score(second, third, top, 0))
        roll = float(mix(view.noise[lane], view.turn[lane]) >> u64(11)) / 2.0**53
        if by_take != THIRTY_ONE and roll < lapsing.lapses[min(view.players[lane] - 2, 3)]:
            is_hasty = view.move[lane] != KNOCK and view.may_knock[lane] and view.points[lane] >= 2 * _HASTY_KNOCK
            view.move[lane] = KNOCK if is_hasty else STOCK


@dataclass(frozen=True)
class _Wrapping(Policy):
    wrapped: Policy | None = None  # kept alive here, since the settings hold only its address


class CardLevel(Agent):
    """The agent `card` with the lapses of a level of `card.js`."""

    def __init__(self, lapses: list[float]) -> None:
        self.label = f"card with lapses {lapses}"
        self._lapses = lapses

    @property
    def identity(self) -> str:
        return self.label

    def policy(self) -> Policy:
        card = make_agent("card").policy()
        settings = np.array([(card.address, card.settings.ctypes.data, self._lapses)], _LAPSING)
        return _Wrapping(self.label, address_of(_play_with_lapses), settings, watch=card.watch, wrapped=card)


def level_rows() -> Iterator[str]:
    matches = Matches(DEFAULT_RULES, SEED, THREADS)
    tips = [make_agent("tips")]

    def row(name: str, agent: Agent) -> str:
        shares = [mean(matches.wins_against(agent, tips, size, GAMES)) for size in SIZES]
        return f"| {name} | {' | '.join(f'{each:.1%}' for each in shares)} |"

    for level, target in LEVELS.items():
        aims = [f"{share_at(size, target, USUAL_PLAYERS):.1%}" for size in SIZES]
        yield f"| *The aim of {level}* | {' | '.join(aims)} |"
        yield row(f"The network, {level}", make_agent(f"hint:level={level}"))
        yield row(f"The card, {level}", CardLevel(LAPSES[level]))


def positions(folder: Path) -> Iterator[Position]:
    for number, agents in enumerate(TABLES):
        record = folder / f"{number}.jsonl"
        scatlab.run(agents, games=POSITIONS_A_TABLE // 30, seed=SEED, record=record, threads=THREADS)
        moves = (hand.position() for logged in Log(record).hands() for hand, _ in moves_of(logged.hand))
        yield from (position for position, _ in zip(moves, range(POSITIONS_A_TABLE), strict=False))


def gain_for_points(position: Position, answer: dict[str, Any]) -> float | None:
    """What the advice gains by giving up points of a hand of 22 or more. None if it gives up none."""
    if "throw" not in answer["facts"]:
        return None
    four = {*position.hand, position.drawn.card if position.drawn else position.pile[-1]}
    left = {f"throw {card}": scatlab.score(list(four - {card})) for card in position.throws()}
    most = max(left.values(), default=position.score)
    if most < 22 or scatlab.score(list(four - {parse_card(answer["facts"]["throw"])})) >= most:
        return None
    advised, *others = answer["options"]
    return float(advised["value"] - max(other["value"] for other in others if left.get(other["move"], most) == most))


def main() -> None:
    hint = scatlab.Hint()
    words = []
    gains = []
    not_agents = 0
    with tempfile.TemporaryDirectory() as name:
        folder = hint.export(name).parent
        sizes = {script: (folder / f"{script}.js").stat().st_size / 1000 for script in ("hint", "card")}
        for position in positions(folder):
            answer = hint.advise(position)
            words.append(len(answer["reason"].split()))
            not_agents += answer["move"] != hint.agents_move(position)
            if (gain := gain_for_points(position, answer)) is not None:
                gains.append(gain)
    page = PAGE.format(
        positions=len(words),
        kinds=len(SENTENCES),
        median=np.median(words),
        usual=np.percentile(words, 95),
        most=max(words),
        given_up=len(gains),
        for_little=sum(gain < 0.005 for gain in gains),
        not_agents=not_agents,
        games=GAMES,
        sizes=" | ".join(map(str, SIZES)),
        rules=" | ".join("---" for _ in SIZES),
        levels="\n".join(level_rows()),
    )
    write_file(ROOT / "results" / "advice.md", page)
    manual = SHIPPING.read_text(encoding="utf-8")
    for script, size in sizes.items():
        wins = share(*hint.model.wins[script])
        manual = re.sub(rf"(?m)^(\| `{script}.js` \|)[^|]*kB \|[^|]*", rf"\1 {size:,.0f} kB | {wins:.1%} ", manual)
    write_file(SHIPPING, manual)


if __name__ == "__main__":
    main()
