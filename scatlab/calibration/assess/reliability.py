"""Checks the Hint's numbers against what then happens in self-play."""

import math
from collections.abc import Sequence
from contextlib import closing

import numpy as np
import pandas as pd

from scatlab.calibration.matches import Matches
from scatlab.calibration.train.rollouts import sample_games
from scatlab.engine.layout import LANES, Array
from scatlab.hint.net.layout import KNOCK_NOW, MOVES
from scatlab.hint.net.model import Model
from scatlab.hint.net.player import new_player
from scatlab.stats import mean
from scatlab.threads import IsStopped, thread_map

_DECILES = np.linspace(0, 1, 11)
_GAPS = np.array([0, 0.0025, 0.005, 0.01, 0.02, 0.04, 0.08, 0.16, 1])
_POSITIONS_A_GAME = 4
_SECONDS_A_POSITION = 1.2e-4


class SelfPlay:
    """Positions from whole games among equal Hints, with every legal move rolled out."""

    def __init__(self, model: Model, matches: Matches, sizes: Sequence[int], seconds: float) -> None:
        player = new_player(model.network)
        jobs = int(seconds / (_SECONDS_A_POSITION * _POSITIONS_A_GAME * LANES))
        games = matches.fewer_if_long(LANES)

        def play(job: int, is_stopped: IsStopped) -> tuple[Array, Array, Array]:
            seats = sizes[job % len(sizes)]
            share = _POSITIONS_A_GAME * LANES / games / (3 * matches.rules.total_lives * seats**2)
            samples, _, winners = sample_games(
                matches.rules,
                [None] * seats,
                player,
                model.equity,
                matches.seed + job,
                games=games,
                share=share,
                close=math.inf,
                stopped=is_stopped,
            )
            return samples, winners[samples["game"]] == samples["seat"], samples["game"].astype(int) + job * LANES

        with closing(thread_map(play, range(max(jobs, len(sizes))), matches.threads)) as played:
            parts = list(played)
        self.samples = np.concatenate([samples for samples, _, _ in parts])
        self._won = np.concatenate([won for _, won, _ in parts])
        self._games = np.concatenate([games for _, _, games in parts])
        self._best = np.arange(len(self.samples)), self.samples["best"]

    def chances(self) -> pd.DataFrame:
        """The chance of winning that the Hint gives its move, and how often that seat then won the game."""
        return _binned(self.samples["values"][self._best].clip(0, 1), self._won, self._games, _DECILES)

    def knock_safety(self) -> pd.DataFrame:
        tried = self.samples["tried"] >> KNOCK_NOW & 1 == 1
        return _binned(self.samples["safety"][tried], self.samples["knock_safe"][tried], self._games[tried], _DECILES)

    def gaps(self) -> pd.DataFrame:
        """What the Hint says that each other move costs, and what it cost in paired rollouts."""
        values = self.samples["values"].clip(0, 1)
        results = self.samples["results"] * self.samples["stake"][:, None]
        others = (self.samples["tried"][:, None] >> np.arange(MOVES) & 1 == 1) & ~np.isnan(values)
        others[self._best] = False
        said = (values[self._best][:, None] - values)[others]
        found = (results[self._best][:, None] - results)[others]
        return _binned(said, found, self._games[np.nonzero(others)[0]], _GAPS)


def _binned(said: Array, found: Array, games: Array, edges: Array) -> pd.DataFrame:
    """Means by bins of `said`. Positions of one game are not independent, so the interval takes games as the sample."""
    rows = []
    bins = np.digitize(said, edges[1:-1])
    for each in np.unique(bins):
        inside = bins == each
        happened = mean(found[inside], games[inside])
        rows.append((*edges[each : each + 2], inside.sum(), said[inside].mean(dtype=float), *happened))
    return pd.DataFrame(rows, columns=["from", "to", "positions", "said", "found", "low", "high"])
