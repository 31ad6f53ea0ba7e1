"""Finds how much slack makes each level win its stated share of games against a field.

A level means the same at every size of table: it wins so many times as often as each opponent. One slack does that for
three to nine players, but two players need their own.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from scatlab.agents.base import Agent
from scatlab.agents.builtin.card import card_agent
from scatlab.calibration.matches import Matches, field_text
from scatlab.engine.layout import Array
from scatlab.errors import note
from scatlab.game.rules import MIN_SEATS
from scatlab.hint.agents.hint import NetworkAgent
from scatlab.hint.net.model import LEVELS_FIELD, USUAL_PLAYERS, Level, Levels, Model
from scatlab.registry import make_agent

# The slacks at which the win rate is first measured, from nearly the best play to the most careless.
_SLACKS = np.array([0.002, 0.02, 0.05, 0.1, 0.17, 0.3, 0.5, 1.0, 4.0])
# With this many games, the standard error of a win rate is under a third of a point.
_GAMES = 30_000
_ROUGH_SHARE = 0.1  # of those games are played at each of _SLACKS
_MOST_CORRECTIONS = 3  # it stops sooner if a miss is within the error of the games
_OUT_OF_REACH = 0.01


def share_at(players: int, share: float, at_players: int) -> float:
    """The share of games at a table of `players`, for one who wins `share` at a table of `at_players`."""
    own = share * (at_players - 1)
    return own / (own + (1 - share) * (players - 1))


def _slack_for(target: float, curve: Array, win_rate: Callable[[float], float], error: float) -> float:
    """Reads the slack off a rough `curve` of the win rates at _SLACKS, and corrects it by many games."""

    def read_off(aim: float) -> float:
        return round(math.exp(np.interp(-aim, -curve, np.log(_SLACKS))), 5)

    aim = min(max(target, curve[-1]), curve[0])
    for _ in range(_MOST_CORRECTIONS):
        miss = win_rate(read_off(aim)) - target
        aim -= miss
        if abs(miss) < error or not curve[-1] < aim < curve[0]:
            break
    return read_off(aim)


def set_levels(
    network: Array, targets: dict[str, float], field: Sequence[Agent], players: int, matches: Matches, seconds: float
) -> Levels:
    """`targets` are for a table of `players`, where each level is then measured on new deals.

    It plays fewer games if they would take one core more than `seconds`.
    """
    crowd = USUAL_PLAYERS if players == MIN_SEATS else players
    rounds = 1.5 * (_ROUGH_SHARE * len(_SLACKS) + 2.5 * len(targets))
    games = min(_GAMES, matches.games_against(seconds / rounds, NetworkAgent("hint", network), field, crowd))
    rough_games = max(round(_ROUGH_SHARE * games), min(games, 200))

    def wins(seats: int, slack: float, heads_up_slack: float, games: int, deals: int) -> Array:
        agent = NetworkAgent("hint", network, slack, heads_up_slack)
        return replace(matches, seed=matches.seed ^ deals).wins_against(agent, field, seats, games)

    curves = {}
    for seats in (MIN_SEATS, crowd):
        curves[seats] = np.minimum.accumulate([wins(seats, each, each, rough_games, 0).mean() for each in _SLACKS])

    def slack_at(seats: int, target: float, heads_up_slack: float | None = None) -> float:
        def win_rate(slack: float) -> float:
            return float(wins(seats, slack, heads_up_slack or slack, games, 1).mean())

        return _slack_for(share_at(seats, target, players), curves[seats], win_rate, 1 / math.sqrt(games))

    levels = {}
    for name, target in targets.items():
        # Most games end between two players, so their slack is set first.
        heads_up_slack = slack_at(MIN_SEATS, target)
        slack = slack_at(crowd, target, heads_up_slack)
        won = wins(players, slack, heads_up_slack, games, 2)
        levels[name] = Level(slack, target, len(won), int(won.sum()), heads_up_slack)
    return Levels(levels, tuple(agent.label for agent in field), players)


def with_wins(model: Model, matches: Matches, seconds: float) -> Model:
    """Measures the network and the card against three `tips`, for the page that an export offers them on."""
    field = [make_agent(LEVELS_FIELD)]
    agents = {"hint": NetworkAgent("hint", model.network), "card": card_agent(model.card)}
    games = min(_GAMES, matches.games_against(seconds, agents["hint"], field, USUAL_PLAYERS))
    won = {name: matches.wins_against(agent, field, USUAL_PLAYERS, games) for name, agent in agents.items()}
    return replace(model, wins={name: (int(each.sum()), len(each)) for name, each in won.items()})


def note_levels_out_of_reach(levels: Levels) -> None:
    against = field_text(levels.field, levels.players)
    for name, level in levels.by_name.items():
        found = level.wins / level.games
        slack = level.heads_up_slack if levels.players == MIN_SEATS else level.slack
        if slack in (_SLACKS[0], _SLACKS[-1]) and abs(found - level.target) > _OUT_OF_REACH:
            limit = "at its best" if slack == _SLACKS[0] else "at its most careless"
            note(
                f"Level {name} cannot win {100 * level.target:g}% against {against}: {limit} the Hint wins {found:.1%}."
            )
