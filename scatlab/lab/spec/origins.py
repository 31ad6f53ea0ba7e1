"""What the agents of an experiment were made from, so that its folder can keep all that is needed to repeat it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple

from scatlab.agents.base import Agent, fingerprint
from scatlab.agents.user.sources import absolute, content_digest, may_be_a_log
from scatlab.files import expanded
from scatlab.registry import AgentLike, make_agent


def _is_data(file: Path) -> bool:
    """Code is already part of an agent's identity, and a log is something that the agent writes."""
    return file.suffix.lower() not in (".py", ".js", ".mjs") and not may_be_a_log(file)


class Origin(NamedTuple):
    text: str | None  # that makes the agent; None for a function or an object given from Python
    data: str  # a hash of its data files, such as weights, which its identity leaves out; empty if it has none


@dataclass
class Origins:
    """Makes agents, and remembers their texts and files."""

    home: Path = Path()  # where relative paths start
    experiment_file: Path | None = None
    copies: Mapping[str, Path] = field(default_factory=dict)  # to read in place of the paths as they are written

    def __post_init__(self) -> None:
        self.paths: dict[str, Path] = {}  # where each path in the texts led
        self.files: set[Path] = set()
        self._made: dict[tuple[str, tuple[Path, ...]], Origin] = {}
        self._digest = cache(content_digest)

    def make_agent(self, given: AgentLike) -> Agent:
        agent = make_agent(given, self._find)
        if isinstance(given, str):
            digests = sorted(self._digest(file) for file in agent.files if _is_data(file))
            data = fingerprint("data", " ".join(digests).encode()) if digests else ""
            self._made[agent.identity, agent.files] = Origin(given.strip(), data)
            self.files.update(agent.files)
        return agent

    def of(self, agent: Agent) -> Origin:
        """It knows a renamed copy of an agent too."""
        return self._made.get((agent.identity, agent.files), Origin(None, ""))

    def _find(self, written: str) -> Path:
        path = self.copies.get(written, self.home / expanded(written))
        self.paths[written] = absolute(path)
        return path
