"""What a calibration is asked to do, checked before it starts."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scatlab import values
from scatlab.agents.base import Agent
from scatlab.errors import ScatlabError, shown
from scatlab.game.rules import MAX_SEATS, MIN_SEATS, Rules
from scatlab.hint.net.layout import PARTS
from scatlab.hint.net.model import LEVELS, USUAL_PLAYERS
from scatlab.lab.spec.agent_specs import read_field
from scatlab.pages.commands import command
from scatlab.registry import AgentLike

EVERY_SIZE = tuple(range(MIN_SEATS, MAX_SEATS + 1))
_MOST_SECONDS_A_GAME = 0.1


def _listed(given: Any) -> list[Any]:
    if given is None:
        return []
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def _split(given: Any) -> list[str]:
    return [part.strip() for item in _listed(given) for part in str(item).split(",")]


def read_opponents(field: AgentLike | Iterable[AgentLike] | None) -> tuple[Agent, ...]:
    listed = _listed(field)
    agents = tuple(read_field(listed)) if listed else ()
    for agent in agents:
        if agent.cost > _MOST_SECONDS_A_GAME:
            raise ScatlabError(f"{agent.label} is too slow to be the field, which plays many thousands of games")
    return agents


def read_sizes(players: object) -> tuple[int, ...]:
    sizes = {values.whole(size, "players", MIN_SEATS, MAX_SEATS) for size in _split(players)}
    return tuple(sorted(sizes)) or EVERY_SIZE


def read_parts(parts: object, from_scratch: bool) -> tuple[str, ...]:
    named = {values.choice(part, "parts", PARTS) for part in _split(parts)} or set(PARTS)
    if from_scratch and len(named) < len(PARTS):
        raise ScatlabError("a network from scratch needs all its parts trained: leave out --parts")
    return tuple(part for part in PARTS if part in named)


def read_levels(levels: object) -> dict[str, float]:
    """From percentages, like "15,25,35", to the share of games that each level should win."""
    parts = [part.removesuffix("%") for part in _split(levels)]
    if len(parts) != len(LEVELS):
        raise ScatlabError(
            f"levels takes the percentages of games that easy, medium and hard should win, like 15,25,35, "
            f"not {shown(levels)}"
        )
    percents = [values.number(part, "each percentage of levels", 1, 99) for part in parts]
    if percents != sorted(percents):
        raise ScatlabError(f"levels must rise from easy to hard, like 15,25,35, not {shown(levels)}")
    return {level: percent / 100 for level, percent in zip(LEVELS, percents, strict=True)}


def usual_self_play(field: tuple[Agent, ...]) -> float:
    return 0.0 if field else 0.35


def usual_learning_rate(field: tuple[Agent, ...], from_scratch: bool) -> float:
    """There is more to learn about one field than about the players that a model has already met."""
    return 0.0012 if field or from_scratch else 0.0003


@dataclass(frozen=True)
class Request:
    out: Path
    rules: Rules
    field: tuple[Agent, ...]
    sizes: tuple[int, ...]
    minutes: float  # 0 sets the levels and nothing else
    positions: int | None
    start: Path | None  # the model to go on from if `out` is new, in place of the shipped one
    from_scratch: bool
    self_play: float  # the share of tables at which it meets only Hints
    learning_rate: float
    parts: tuple[str, ...]  # of the network, to train
    keep_card: bool
    levels: dict[str, float] | None
    threads: int
    seed: int | None  # None takes a stopped calibration's, or else a new one

    @property
    def players(self) -> int:
        """The one size of table at which progress and the levels are measured: four, or the nearest asked for."""
        return min(self.sizes, key=lambda size: abs(size - USUAL_PLAYERS))

    @property
    def checkpoint(self) -> Path:
        return self.out.with_name(f"{self.out.name}.partial")

    def beside(self, ending: str) -> Path:
        return self.out.with_name(self.out.name.removesuffix(".json") + ending)

    def command(self, seed: int) -> str:
        """Settings that are as usual are left out."""
        usual_rate = usual_learning_rate(self.field, self.from_scratch)
        return command(
            "calibrate",
            out=self.out.name,
            rules=self.rules,
            minutes=f"{self.minutes:g}" if self.minutes else None,
            positions=self.positions,
            field=[agent.label for agent in self.field],
            players=self.sizes != EVERY_SIZE and ",".join(map(str, self.sizes)),
            levels=self.levels and ",".join(f"{100 * share:g}" for share in self.levels.values()),
            start=self.start and self.start.name,
            from_scratch=self.from_scratch,
            self_play=self.self_play != usual_self_play(self.field) and f"{self.self_play:g}",
            learning_rate=self.learning_rate != usual_rate and f"{self.learning_rate:g}",
            parts=self.parts != PARTS and ",".join(self.parts),
            keep_card=self.keep_card,
            threads=self.threads,
            seed=seed,
        )
