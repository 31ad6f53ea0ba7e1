"""Counts two plain mistakes in the Hint's advice, in positions from the games of simpler players."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from scatlab.agents.base import Agent
from scatlab.agents.builtin.card import card_agent
from scatlab.calibration.matches import Matches
from scatlab.engine.lanes import Lanes
from scatlab.engine.layout import DRAWING, NOBODY, WATCH_HISTORY, Array, Record
from scatlab.engine.loop import DONE, NEEDS_MOVES
from scatlab.hint.net.inputs import THROWS
from scatlab.hint.net.judge import Judge
from scatlab.hint.net.layout import DRAW_STOCK, KEEP
from scatlab.hint.net.model import Model
from scatlab.hint.net.network import MADE_HAND, MOST_POINTS_GIVEN_UP
from scatlab.registry import make_agent

_COUNTS = ("positions", "sure_discards", "refused", "made_hands", "broken_for_nothing")
_NOTHING = 0.00005  # a cost that the advice, with its four decimals, would show as 0
_SECONDS_A_POSITION = 4e-6


def _sure_discards(view: Record, answers: Array) -> tuple[int, int]:
    """Last turns on which the discard raises the score as high as any draw could, and how many of them it refuses."""
    points = answers["points"]
    values = answers["values"]
    taken = points[:, :KEEP].max(axis=1)
    knocked = view["knocker"][view["acting"] != 0] != NOBODY
    sure = knocked & (taken > points[:, KEEP]) & (taken >= answers["best_draw"])
    refused = sure & (values[:, DRAW_STOCK] > values[:, :KEEP].max(axis=1))
    return sure.sum(), refused.sum()


def _made_hands(answers: Array) -> tuple[int, int]:
    """Throws from a made hand that could break it up, and on how many of them that is priced at nothing."""
    values = answers["values"][:, :THROWS]
    points = np.where(np.isnan(values), np.nan, answers["points"] / 2)
    most = np.nanmax(points, axis=1, keepdims=True)
    breaks = (most >= MADE_HAND) & (most - points > MOST_POINTS_GIVEN_UP)
    free = np.nanmax(values, axis=1, keepdims=True) - values < _NOTHING
    return breaks.any(axis=1).sum(), (breaks & free).any(axis=1).sum()


def _count(judge: Judge, agents: Sequence[Agent], matches: Matches, games: int) -> Array:
    counts = np.zeros(len(_COUNTS), int)
    policies = [agent.policy() for agent in agents]
    seatings = np.array([(*range(len(agents)), dealer) for dealer in range(len(agents))])
    lanes = Lanes(matches.rules, matches.seed)
    lanes.seat([replace(policy, address=0, watch=WATCH_HISTORY) for policy in policies], np.arange(games), seatings)
    while (status := lanes.advance()) != DONE:
        if status == NEEDS_MOVES:
            answers = judge.lanes(lanes.views)
            if lanes.view["phase"] == DRAWING:
                counts += (len(answers), *_sure_discards(lanes.view, answers), 0, 0)
            else:
                counts += (len(answers), 0, 0, *_made_hands(answers))
            policies[lanes.view["seat"]].ask(lanes.views)
    return counts


def plain_mistakes(model: Model, matches: Matches, sizes: Sequence[int], seconds: float) -> pd.DataFrame:
    """A row for each size of table, at which the model's card, `tips` and `threshold` sit in turn."""
    judge = Judge(model)
    kinds = [card_agent(model.card), make_agent("tips"), make_agent("threshold")]
    positions = seconds / _SECONDS_A_POSITION / len(sizes) / len(kinds)
    rows = []
    for size in sizes:
        positions_a_game = 3 * matches.rules.total_lives * size**2  # roughly
        games = max(1, int(positions / positions_a_game))
        counts = np.zeros(len(_COUNTS), int)
        for first in range(len(kinds)):
            agents = [kinds[(first + seat) % len(kinds)] for seat in range(size)]
            counts += _count(judge, agents, replace(matches, seed=matches.seed ^ first), games)
        rows.append((size, *counts))
    return pd.DataFrame(rows, columns=["players", *_COUNTS])
