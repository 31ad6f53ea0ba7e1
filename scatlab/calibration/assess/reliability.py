"""Checks the Hint's numbers against what happens when each move is played out."""

import math
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from scatlab.agents.base import Agent
from scatlab.agents.builtin.card import card_agent
from scatlab.calibration.matches import Matches
from scatlab.calibration.train.rollouts import Sampling, sample_games
from scatlab.engine.layout import Array
from scatlab.hint.net.layout import KNOCK_NOW, MOVES, NEXT_LOSES, OWN_LIFE, OWN_PENALTY, SAFE_OUTCOMES
from scatlab.hint.net.model import Model
from scatlab.registry import make_agent
from scatlab.stats import mean
from scatlab.threads import IsStopped, thread_map

ORDINARY = ("tips", "suit-commit", "opponent-aware", "threshold:knock=21", "threshold:knock=27")
GOOD_KNOCK = 20
HIGH_KNOCK = 28
LEEWAY = 0.04
_HINT_TABLES = 4  # with the strategy card's, as many strong tables as ordinary ones
_DECILES = np.linspace(0, 1, 11)
_GAPS = np.array([0, 0.0025, 0.005, 0.01, 0.02, 0.04, 0.08, 0.16, 1])
_FOUND = ["positions", "said", "found", "low", "high"]
_EVERY_MOVE = Sampling(share=0.3, close=math.inf)
_HIGH_SCORES = Sampling(share=0.02, close=0, rare=100)
_SECONDS_A_SEAT_AND_LIFE = 6e-5  # in one game


class _Table(NamedTuple):
    seats: int
    opponent: Agent | None  # None is the Hint
    guide: Agent | None
    sampling: Sampling


class _Positions(NamedTuple):
    samples: Array
    games: Array  # positions of one game are not independent, so the intervals take games as the sample
    seats: Array
    won: Array  # whether the seat went on to win a game among Hints, and NaN in other games


def _opponents(model: Model, field: Sequence[Agent]) -> list[Agent | None]:
    """The field if the model was trained for it. Otherwise they are half strong and half ordinary."""
    if field and [agent.label for agent in field] in [run["field"] for run in model.history]:
        return list(field)
    return [*[None] * _HINT_TABLES, card_agent(model.card), *map(make_agent, ORDINARY)]


def _sample(model: Model, matches: Matches, tables: Sequence[_Table], seconds: float) -> _Positions:
    def play(number: int, is_stopped: IsStopped) -> _Positions:
        seats, opponent, guide, sampling = tables[number]
        games = int(seconds / len(tables) / (_SECONDS_A_SEAT_AND_LIFE * seats * matches.rules.total_lives))
        samples, _, winners = sample_games(
            matches.rules,
            [None, *[opponent] * (seats - 1)],
            model.network,
            sampling._replace(share=sampling.share / (1 if opponent else seats), guide=guide),
            games=max(games // (1 if opponent is None or opponent.thread_safe else 50), seats),
            seed=matches.seed + number,
            stopped=is_stopped,
        )
        won = winners[samples["game"]] == samples["seat"]
        is_own_game = guide is None and (opponent is None or is_field)
        numbers = samples["game"].astype(int) * len(tables) + number
        return _Positions(samples, numbers, np.full(len(samples), seats), np.where(is_own_game, won, np.nan))

    def is_thread_safe(number: int) -> bool:
        opponent = tables[number].opponent
        return opponent is None or opponent.thread_safe

    is_field = all(table.opponent for table in tables)
    with closing(thread_map(play, range(len(tables)), matches.threads, is_thread_safe)) as played:
        return _Positions(*map(np.concatenate, zip(*played, strict=True)))


def _found(said: Array, found: Array, games: Array) -> tuple[float, ...]:
    return len(said), said.mean(dtype=float), *mean(found, games)


def _binned(said: Array, found: Array, games: Array, edges: Array) -> pd.DataFrame:
    rows = []
    bins = np.digitize(said, edges[1:-1])
    for each in np.unique(bins):
        inside = bins == each
        rows.append((*edges[each : each + 2], *_found(said[inside], found[inside], games[inside])))
    return pd.DataFrame(rows, columns=["from", "to", *_FOUND])


def _tried(samples: Array) -> Array:
    """By position and move: whether it is legal, and was played out."""
    return np.asarray((samples["tried"][:, None] >> np.arange(MOVES) & 1 == 1) & ~np.isnan(samples["values"]))


def _lost(samples: Array) -> Array:
    return np.asarray(samples["outcomes"][..., SAFE_OUTCOMES:].sum(axis=-1) > 0)


def _heads_up_knocks(samples: Array, least_score: int) -> Array:
    is_high = samples["points"][:, KNOCK_NOW] >= 2 * least_score
    return np.asarray(_tried(samples)[:, KNOCK_NOW] & (samples["players"] == 2) & is_high)


class Reliability:
    """Positions from whole games, with their moves played out by the Hint against the opponents at that table.

    In half of the games an ordinary player makes the moves that lead to the positions.
    """

    def __init__(
        self, model: Model, matches: Matches, sizes: Sequence[int], seconds: float, field: Sequence[Agent] = ()
    ) -> None:
        opponents = _opponents(model, field)
        guides = [None, make_agent("threshold")]
        tables = [_Table(*each, _EVERY_MOVE) for each in product(sizes, opponents, guides)]
        heads_up = [_Table(*each, _HIGH_SCORES) for each in product([2], opponents, guides)]
        self._all = _sample(model, matches, tables, 0.7 * seconds)
        self._high = _sample(model, replace(matches, seed=matches.seed + len(tables)), heads_up, 0.3 * seconds)
        self.samples = self._all.samples
        self._best = np.arange(len(self.samples)), self.samples["best"]

    def chances(self) -> pd.DataFrame:
        """The chance of winning that the Hint gives its move, and how often that seat then won the game."""
        known = ~np.isnan(self._all.won)
        said = self.samples["values"][self._best].clip(0, 1)
        return _binned(said[known], self._all.won[known] == 1, self._all.games[known], _DECILES)

    def knock_safety(self) -> pd.DataFrame:
        tried = _tried(self.samples)[:, KNOCK_NOW]
        safe = ~_lost(self.samples)[tried, KNOCK_NOW]
        return _binned(self.samples["safety"][tried], safe, self._all.games[tried], _DECILES)

    def gaps(self) -> pd.DataFrame:
        """What the Hint says that each other move costs, and what it cost in paired rollouts."""
        values = self.samples["values"].clip(0, 1)
        results = self.samples["results"]
        others = _tried(self.samples)
        others[self._best] = False
        said = (values[self._best][:, None] - values)[others]
        found = (results[self._best][:, None] - results)[others]
        return _binned(said, found, self._all.games[np.nonzero(others)[0]], _GAPS)

    def risks(self) -> pd.DataFrame:
        """The chance of losing a life that it gives each legal move, by size of table. An older model has no rows."""
        risks = self.samples["risks"]
        lost = _lost(self.samples)
        frames = []
        for seats in np.unique(self._all.seats):
            moves = _tried(self.samples) & ~np.isnan(risks) & (self._all.seats == seats)[:, None]
            frame = _binned(risks[moves], lost[moves], self._all.games[np.nonzero(moves)[0]], _DECILES)
            frames.append(frame.assign(players=seats)[["players", *frame.columns]])
        return pd.concat(frames, ignore_index=True)

    def high_knocks(self) -> pd.DataFrame:
        """What it says that a heads-up knock on HIGH_KNOCK or more is worth, for each pair of lives."""
        samples = self._high.samples
        knocks = _heads_up_knocks(samples, HIGH_KNOCK)
        rows = []
        for lives, their_lives in sorted(set(samples[["lives", "next_lives"]][knocks].tolist())):
            inside = knocks & (samples["lives"] == lives) & (samples["next_lives"] == their_lives)
            said = samples["values"][inside, KNOCK_NOW].clip(0, 1)
            found = _found(said, samples["results"][inside, KNOCK_NOW], self._high.games[inside])
            rows.append((lives, their_lives, *found))
        return pd.DataFrame(rows, columns=["lives", "their_lives", *_FOUND])

    def knock_agreement(self) -> pd.DataFrame:
        """How many heads-up knocks it values more than LEEWAY outside what its own figure for their safety allows."""
        knocks = self.samples[_heads_up_knocks(self.samples, GOOD_KNOCK)]
        safety = knocks["safety"]
        prices = knocks["prices"]
        least = safety * prices[:, NEXT_LOSES] + (1 - safety) * prices[:, OWN_PENALTY]
        most = safety * prices[:, NEXT_LOSES] + (1 - safety) * prices[:, OWN_LIFE]
        values = knocks["values"][:, KNOCK_NOW].clip(0, 1)
        outside = (values < least - LEEWAY) | (values > most + LEEWAY)
        return pd.DataFrame({"knocks": [len(knocks)], "outside": [outside.sum()]})
