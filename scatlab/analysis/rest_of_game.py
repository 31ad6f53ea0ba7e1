"""A seat's chance of winning from the lives that a hand leaves, found by playing the rest of the game."""

from collections.abc import Sequence
from contextlib import closing
from typing import NamedTuple

import numpy as np

from scatlab.agents.base import Agent
from scatlab.engine.lanes import Lanes
from scatlab.engine.layout import Array
from scatlab.game.public import next_seat
from scatlab.game.rules import Rules
from scatlab.threads import IsStopped, thread_map

_LEAST_GAMES = 4
_JOB_SECONDS = 0.2


class Standing(NamedTuple):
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


def _wins(
    rules: Rules, agents: Sequence[Agent], seat: int, standing: Standing, games: range, seed: int, stopped: IsStopped
) -> int:
    """The seats that are out leave the table, which changes nothing for the others."""
    seats = [other for other, lives in enumerate(standing.lives) if lives]
    dealer = seats.index(next_seat(standing.last_dealer, standing.lives))
    lanes = Lanes(rules, seed, start_lives=[standing.lives[other] for other in seats])
    lanes.seat([agents[other].policy() for other in seats], np.array(games), np.array([[*range(len(seats)), dealer]]))
    for _ in lanes.play():
        if stopped():
            break
    return int(np.count_nonzero(lanes.winners == seats.index(seat)))


def play_on(
    rules: Rules,
    agents: Sequence[Agent],
    seat: int,
    standings: Sequence[Standing],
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

    def work(job: tuple[int, range], stopped: IsStopped) -> int:
        return _wins(rules, agents, seat, standings[job[0]], job[1], seed, stopped)

    wins = np.zeros(len(standings))
    thread_safe = all(agent.thread_safe for agent in agents)
    with closing(thread_map(work, jobs, threads, lambda job: thread_safe)) as results:
        for (index, _), won in zip(jobs, results, strict=True):
            wins[index] += won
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


def standing_of(code: int, before: Sequence[int], dealer: int) -> Standing:
    return Standing(tuple(lives - (code >> 2 * seat & 3) for seat, lives in enumerate(before)), dealer)
