"""Finds how much slack makes each level win its stated share of games against a field."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from scatlab.agents.base import Agent
from scatlab.calibration.matches import Matches, field_text
from scatlab.engine.layout import Array
from scatlab.errors import note
from scatlab.hint.agents.hint import NetworkAgent
from scatlab.hint.net.model import Level, Levels

# The slacks at which the win rate is first measured, from nearly the best play to the most careless.
_SLACKS = np.array([0.002, 0.02, 0.05, 0.1, 0.17, 0.3, 0.5, 1.0, 4.0])
# With this many games, the standard error of a win rate is under a third of a point.
_GAMES = 30_000
_ROUGH_SHARE = 0.1  # of those games are played at each of _SLACKS
_MOST_CORRECTIONS = 3  # it stops sooner if a miss is within the error of the games
_OUT_OF_REACH = 0.01


def set_levels(
    network: Array, targets: dict[str, float], field: Sequence[Agent], players: int, matches: Matches, seconds: float
) -> Levels:
    """Reads each slack off a rough curve of win rates, corrects it by many games, and then measures it on new deals.

    It plays fewer games if they would take one core more than `seconds`.
    """
    rounds = _ROUGH_SHARE * len(_SLACKS) + 2.5 * len(targets)
    games = min(_GAMES, matches.games_against(seconds / rounds, NetworkAgent("hint", network), field, players))

    def wins(slack: float, games: int, deals: int) -> Array:
        agent = NetworkAgent("hint", network, slack)
        return replace(matches, seed=matches.seed ^ deals).wins_against(agent, field, players, games)

    rough_games = max(round(_ROUGH_SHARE * games), min(games, 200))
    curve = np.minimum.accumulate([wins(slack, rough_games, 0).mean() for slack in _SLACKS])

    def slack_for(win_rate: float) -> float:
        return round(math.exp(np.interp(-win_rate, -curve, np.log(_SLACKS))), 5)

    levels = {}
    for name, target in targets.items():
        aim = min(max(target, curve[-1]), curve[0])
        for _ in range(_MOST_CORRECTIONS):
            miss = wins(slack_for(aim), games, 1).mean() - target
            aim -= miss
            if abs(miss) < 1 / math.sqrt(games) or not curve[-1] < aim < curve[0]:
                break
        slack = slack_for(aim)
        won = wins(slack, games, 2)
        levels[name] = Level(slack, target, len(won), int(won.sum()))
    return Levels(levels, tuple(agent.label for agent in field), players)


def note_levels_out_of_reach(levels: Levels) -> None:
    against = field_text(levels.field, levels.players)
    for name, level in levels.by_name.items():
        found = level.wins / level.games
        if level.slack in (_SLACKS[0], _SLACKS[-1]) and abs(found - level.target) > _OUT_OF_REACH:
            limit = "at its best" if level.slack == _SLACKS[0] else "at its most careless"
            note(
                f"Level {name} cannot win {100 * level.target:g}% against {against}: {limit} the Hint wins {found:.1%}."
            )
