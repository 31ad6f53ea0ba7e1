"""What the studies of one position share: reading the position, and seating agents round it."""

import json
import os
from collections.abc import Mapping
from typing import Any

from scatlab.agents.base import Agent
from scatlab.analysis.strangers import Stranger
from scatlab.errors import ScatlabError, at
from scatlab.files import PathLike, read_text, source_name
from scatlab.game.position import Position
from scatlab.game.records import read_position
from scatlab.game.rules import RulesLike, parse_rules
from scatlab.hint.agents.hint import HintAgent
from scatlab.hint.net.model import ModelLike, load_model
from scatlab.lab.spec.agent_specs import read_field
from scatlab.registry import AgentLike, agent_name, make_agent

PositionLike = Position | Mapping[str, Any] | os.PathLike[str]
# By an agent's cost, in seconds a game. Reading a range exactly asks about 80,000 questions for a first turn.
SLOW_AGENT = 2e-4
_SLOWEST_GAME = 0.1


def position_in_file(path: PathLike) -> Any:
    """The JSON in a file, or on standard input for `-`."""
    try:
        return json.loads(read_text(path, 1_000_000))
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise ScatlabError(f"{source_name(path)} must hold one position as JSON: {error.msg} at {place}") from None
    except RecursionError:
        raise ScatlabError(f"{source_name(path)} must hold one position as JSON: it is nested too deeply") from None


def as_position(position: PositionLike, rules: RulesLike = None) -> Position:
    """`rules` are for a position that has none of its own."""
    if isinstance(position, os.PathLike):
        written = position_in_file(position)
        with at(source_name(position)):
            return as_position(written, rules)
    given = parse_rules(rules).changes()
    if given and isinstance(position, Mapping):
        position = {"rules": given, **position}
    found = position if isinstance(position, Position) else read_position(position)
    if given and found.rules.changes() != given:
        raise ScatlabError(f"the position has its own rules ({found.rules}), which differ from those given")
    return found


def rollout_agent(agent: AgentLike, model: ModelLike = None) -> Agent:
    """An agent that is quick enough to be played out. A plain `hint` plays by `model`."""
    found = make_agent(agent)
    if isinstance(found, HintAgent) and agent_name(found.label) == "hint":
        return HintAgent("hint", load_model(model))
    if found.cost > _SLOWEST_GAME:
        raise ScatlabError(
            f"{found.label} searches for each move, so it cannot be asked the thousands of questions that reading a "
            "hand takes. Use hint in its place."
        )
    return found


def agents_by_seat(position: Position, field: object, me: AgentLike, model: ModelLike) -> list[Agent]:
    """`field` is one agent for every other seat, or a list with one for each, going left from the seat to move.

    Without a field, the other seats hold strangers.
    """
    others: list[Agent] = [Stranger(load_model(model))]
    if field is not None:
        others = [rollout_agent(agent, model) for agent in read_field(field)]
    if len(others) not in (1, position.players - 1):
        raise ScatlabError(
            f"give one agent as the field, or one for each other player ({position.players - 1}), not {len(others)}"
        )
    agents = [rollout_agent(me, model)] * len(position.lives)
    for number, seat in enumerate(other_seats(position)):
        agents[seat] = others[number % len(others)]
    return agents


def other_seats(position: Position) -> list[int]:
    """The other seats that are still in, going left from the seat to move."""
    seats = len(position.lives)
    around = [(position.seat + step) % seats for step in range(1, seats)]
    return [seat for seat in around if position.lives[seat]]
