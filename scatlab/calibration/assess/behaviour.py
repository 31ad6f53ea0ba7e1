"""How the Hint plays: when it knocks, and where it departs from the Tips."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from scatlab.calibration.matches import Matches
from scatlab.engine.lanes import Policy
from scatlab.engine.layout import DRAWING, KNOCK, LANES, SEATS, TAKE, Array, Record
from scatlab.engine.tallies import KNOCK_ROUNDS
from scatlab.hint.agents.hint import NetworkAgent
from scatlab.registry import make_agent
from scatlab.stats import paired_difference

DEPARTURES = (
    "Knocks where the Tips play on",
    "Plays on where the Tips knock",
    "Takes a discard that the Tips leave",
    "Leaves a discard that the Tips take",
    "Holds back a card of a suit that the next player took",
    "Throws another card, for other reasons",
)
_KNOCKS, _PLAYS_ON, _TAKES, _LEAVES, _HOLDS_BACK, _THROWS, _AGREES = range(7)
_LANES = np.arange(LANES)


def _moves(policy: Policy, views: Array) -> Array:
    policy.ask(views)
    return np.array(views["move"][0])


class _KnockCounter(NetworkAgent):
    def __init__(self, network: Array) -> None:
        super().__init__("hint", network)
        self.counts: list[Array] = []  # one for each chunk of games, so that threads share nothing

    def policy(self) -> Policy:
        hint = super().policy()
        counts = np.zeros((SEATS + 1, KNOCK_ROUNDS, 32, 2), int)
        self.counts.append(counts)

        def decide(views: Array) -> None:
            view = views[0]
            moves = _moves(hint, views)
            if view["phase"] == DRAWING:
                lanes = np.flatnonzero(view["acting"] & view["may_knock"])
                turn = np.minimum(view["round"][lanes], KNOCK_ROUNDS - 1)
                knocks = moves[lanes] == KNOCK
                np.add.at(counts, (view["players"][lanes], turn, view["points"][lanes] // 2, knocks.astype(int)), 1)

        return replace(hint, address=0, decide=decide)


def knocks(network: Array, matches: Matches, sizes: Sequence[int], seconds: float) -> pd.DataFrame:
    """In self-play, the turns on which it could knock and did, by players still in, own turn and score."""
    agent = _KnockCounter(network)
    for size in sizes:
        matches.wins([agent] * size, matches.games_in(seconds / len(sizes), [agent] * size))
    counts = np.sum(agent.counts, axis=0)
    players, turn, score = met = np.nonzero(counts.sum(axis=3))
    chances = counts[met].sum(axis=1)
    knocked = counts[met][:, 1]
    columns = {"players": players, "turn": turn + 1, "score": score, "chances": chances, "knocks": knocked}
    return pd.DataFrame({**columns, "knock_rate": knocked / chances})


def _departures_in(view: Record, by_tips: Array, by_hint: Array) -> Array:
    if view["phase"] == DRAWING:
        kinds = np.select([by_hint == KNOCK, by_tips == KNOCK, by_hint == TAKE, by_tips == TAKE], range(4), _AGREES)
    else:
        following = (view["seat"] + 1 + np.arange(view["seats"])) % view["seats"]
        next_seat = following[np.argmax(view["lives"][following] > 0, axis=0)]
        suit = view["cards"][by_tips & 3, _LANES] & 3
        kinds = np.where(view["picked_suits"][next_seat, _LANES] >> suit & 1, _HOLDS_BACK, _THROWS)
    return np.where((view["acting"] != 0) & (by_tips != by_hint), kinds, _AGREES)


class _Convert(NetworkAgent):
    """Follows the Tips, but for one kind of departure, where it makes the Hint's move."""

    def __init__(self, network: Array, departure: int) -> None:
        super().__init__(DEPARTURES[departure], network)
        self.departure = departure
        self.counts = [np.zeros(2, int)]  # departures and turns, for each chunk of games

    def policy(self) -> Policy:
        hint = super().policy()
        tips = make_agent("tips").policy()
        counts = np.zeros(2, int)
        took_for_hint = np.zeros(LANES, bool)
        self.counts.append(counts)

        def decide(views: Array) -> None:
            view = views[0]
            by_tips = _moves(tips, views)
            tips_memory = view["memory"].copy()
            view["memory"] = 0
            by_hint = _moves(hint, views)
            departs = _departures_in(view, by_tips, by_hint) == self.departure
            counts[:] += departs.sum(), np.count_nonzero(view["acting"]) * (view["phase"] == DRAWING)
            if view["phase"] == DRAWING:
                took_for_hint[:] = departs & (by_hint == TAKE)
            view["move"] = np.where(departs | took_for_hint, by_hint, by_tips)
            view["memory"] = tips_memory

        return replace(hint, address=0, decide=decide)


def departures(network: Array, matches: Matches, seats: int, seconds: float) -> pd.DataFrame:
    """What a follower of the Tips gains, among others who follow them, by adopting each departure alone."""
    tips = make_agent("tips")
    hint = NetworkAgent("hint", network)
    field = [tips] * (seats - 1)
    games = matches.games_in(seconds / (2 * len(DEPARTURES)), [hint, *field])
    plain = matches.wins([tips, *field], games)
    rows = []
    for departure, name in enumerate(DEPARTURES):
        convert = _Convert(network, departure)
        gain = paired_difference(matches.wins([convert, *field], games), plain)
        made, turns = np.sum(convert.counts, axis=0)
        rows.append((name, made / turns, *gain))
    gain = paired_difference(matches.wins([hint, *field], games), plain)
    rows.append(("All of them: the Hint itself", np.nan, *gain))
    return pd.DataFrame(rows, columns=["departure", "share_of_turns", "gain", "low", "high"])
