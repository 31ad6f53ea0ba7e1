"""What the agents of a study were made from, so that its folder can keep all that is needed to repeat it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from scatlab.agents.base import Agent
from scatlab.agents.user.sources import absolute
from scatlab.files import expanded
from scatlab.registry import AgentLike, make_agent

if TYPE_CHECKING:
    from scatlab.lab.storage.inputs import Inputs


@dataclass
class Origins:
    """Makes agents, and remembers them and the paths that their texts name."""

    home: Path = Path()  # where relative paths start
    experiment_file: Path | None = None
    copies: Mapping[str, Path] = field(default_factory=dict)  # to read in place of the paths as they are written
    copied_from: "tuple[Inputs, Path] | None" = None  # the stored study that those copies are from

    def __post_init__(self) -> None:
        self.paths: dict[str, Path] = {}  # where each path in the texts led
        self.agents: set[Agent] = set()

    def make_agent(self, given: AgentLike, changes: Mapping[str, object] | None = None) -> Agent:
        agent = make_agent(given, self._find, changes)
        if isinstance(given, str):
            agent.text = agent.label
        self.agents.add(agent)
        return agent

    def files(self) -> set[Path]:
        """Those that the agents have been seen to read so far."""
        return {file for agent in self.agents for file in agent.files}

    def _find(self, written: str) -> Path:
        path = self.copies.get(written, self.home / expanded(written))
        self.paths[written] = absolute(path)
        return path
