"""A seat's chance of winning from the lives that a hand leaves, found by playing the rest of the game."""

from collections.abc import Sequence
from contextlib import closing
from typing import NamedTuple

import numpy as np

from scatlab.agents.base import Agent
from scatlab.engine.layout import Array
from scatlab.game.public import next_seat
from scatlab.game.rules import Rules
from scatlab.lab.play.chunks import Chunk
from scatlab.lab.play.workers import Threads
from scatlab.lab.spec.table import Table

_LEAST_GAMES = 4
_JOB_SECONDS = 0.2


class BetweenHands(NamedTuple):
    """A game between two hands."""

    lives: tuple[int, ...]
    last_dealer: int


class Chances(NamedTuple):
    """By standing."""

    chance: Array
    variance: Array
    games: int  # in all

    def error(self, shares: Array) -> Array:
        """The standard error of `shares @ chance`."""
        return np.asarray(np.sqrt(shares**2 @ self.variance))


def _chunk(rules: Rules, agents: Sequence[Agent], standing: BetweenHands, games: range, seed: int) -> Chunk:
    """The seats that are out leave the table, which changes nothing for the others."""
    seats = [seat for seat, lives in enumerate(standing.lives) if lives]
    table = Table(tuple(agents[seat] for seat in seats), rules, tuple(standing.lives[seat] for seat in seats))
    dealer = seats.index(next_seat(standing.last_dealer, standing.lives))
    return Chunk(table, seed, games, with_winners=True, dealer=dealer)


def play_on(
    rules: Rules,
    agents: Sequence[Agent],
    seat: int,
    standings: Sequence[BetweenHands],
    importance: Array,
    *,
    games: int,
    seed: int,
    threads: int,
) -> Chances:
    """Shares about `games` games among the standings by their importance. `agents` are by seat."""
    is_open = np.array([0 < standing.lives[seat] < sum(standing.lives) for standing in standings], bool)
    shares = importance * is_open / max((importance * is_open).sum(), 1e-300)
    counts = np.maximum(np.round(games * shares).astype(int), _LEAST_GAMES) * is_open
    games_a_job = max(_LEAST_GAMES, int(_JOB_SECONDS / sum(agent.cost for agent in agents)))
    jobs = [
        (index, range(start, min(start + games_a_job, end)))
        for index, end in enumerate(counts.cumsum().tolist())
        for start in range(end - counts[index], end, games_a_job)
    ]
    chunks = (_chunk(rules, agents, standings[index], numbers, seed) for index, numbers in jobs)
    wins = np.zeros(len(standings))
    with closing(Threads(threads).play(chunks)) as results:
        for (index, _), result in zip(jobs, results, strict=True):
            place = np.count_nonzero(standings[index].lives[:seat])
            wins[index] += np.count_nonzero(result.winners == place)
    played = np.maximum(counts, 1)
    chance = np.where(is_open, wins / played, [standing.lives[seat] > 0 for standing in standings])
    # Smoothed, so that a few games which all went one way do not pass for certainty.
    smoothed = (wins + 1) / (played + 2)
    return Chances(chance, is_open * smoothed * (1 - smoothed) / played, int(counts.sum()))


def outcome_codes(before: Sequence[int], after: Array) -> Array:
    """A number for each way that a hand can change the lives. `after` has the seats on its last axis."""
    codes = np.zeros(after.shape[:-1], "i4")
    for seat, lives in enumerate(before):
        codes |= (lives - after[..., seat]).astype("i4") << 2 * seat
    return codes


def standing_of(code: int, before: Sequence[int], dealer: int) -> BetweenHands:
    return BetweenHands(tuple(lives - (code >> 2 * seat & 3) for seat, lives in enumerate(before)), dealer)
