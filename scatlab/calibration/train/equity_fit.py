"""Learns the table of chances between hands from whole games, as a multinomial logit fitted by online Newton steps."""

import numpy as np

from scatlab.engine.layout import SEATS, Array
from scatlab.hint.net.layout import EQUITY

_LIVES = np.arange(EQUITY["by_lives"].shape[1])
# In a race between two random walks, the log odds are close to 2.4 times the difference of the roots of their lives.
_BY_LIVES = np.column_stack([np.sqrt(_LIVES), _LIVES == 1, _LIVES == 2])
_RACE = 2.4
_TERMS = _BY_LIVES.shape[1]
_OWN = np.column_stack([_BY_LIVES, np.ones(len(_LIVES))])  # what sets the Hint apart from a field
_MEMORY = 0.995
_PRIOR = 200.0


def first_equity() -> Array:
    equity = np.zeros(1, EQUITY)
    equity["by_lives"] = equity["by_own_lives"] = np.exp(_RACE * np.sqrt(_LIVES)) * (_LIVES > 0)
    equity["by_order"] = 1
    return equity


def _rising(logs: Array) -> Array:
    """The strength of each number of lives. However few the games, another life is always worth something."""
    slope = 0.01 * _LIVES[1:]
    strengths = np.exp(np.maximum.accumulate(logs[:, 1:] - slope, axis=1) + slope)
    return np.pad(strengths, ((0, 0), (1, 0)))


class EquityFit:
    """Among equals, or else for a Hint in the first seat against a field in the others."""

    def __init__(self, equity: Array, against_a_field: bool = False) -> None:
        logs = np.log(equity["by_lives"][0, :, 1:])
        by_lives = np.linalg.lstsq(_BY_LIVES[1:], logs.T)[0].T
        own = np.linalg.lstsq(_OWN[1:], (np.log(equity["by_own_lives"][0, :, 1:]) - logs).T)[0].T
        self._against_a_field = against_a_field
        self._weights = np.hstack([by_lives, np.log(equity["by_order"][0]), own * against_a_field])
        self._information = np.zeros((*self._weights.shape, self._weights.shape[1]))

    def add(self, hands: Array, winners: Array) -> None:
        """`hands` are HAND_ROWs, and `winners` the winning seat of each `job`."""
        if self._against_a_field:
            hands = hands[hands["lives"][:, 0] > 0]
        for players in np.unique(hands["players"]):
            rows = hands[hands["players"] == players]
            in_turn = (rows["dealer"][:, None] + 1 + np.arange(SEATS)) % SEATS
            lives = np.take_along_axis(rows["lives"], in_turn, axis=1)
            seats = in_turn[lives > 0].reshape(-1, players)
            lives = lives[lives > 0].reshape(-1, players)
            won = seats == winners[rows["job"], None]
            order = np.broadcast_to(np.eye(SEATS)[:players], (len(rows), players, SEATS))
            own = _OWN[lives] * ((seats == 0) & self._against_a_field)[..., None]
            terms = np.concatenate([_BY_LIVES[lives], order, own], axis=2)
            chances = np.exp(np.einsum("hst,t->hs", terms, self._weights[players]))
            chances /= chances.sum(axis=1, keepdims=True)
            centred = terms - np.einsum("hs,hst->ht", chances, terms)[:, None]
            self._information[players] *= _MEMORY
            self._information[players] += np.einsum("hst,hsu->tu", centred * chances[..., None], centred)
            firmness = self._information[players] + _PRIOR * np.eye(terms.shape[2])
            self._weights[players] += np.linalg.solve(firmness, centred[won].sum(axis=0))

    def equity(self) -> Array:
        equity = np.zeros(1, EQUITY)
        by_lives, by_order, own = np.split(self._weights, [_TERMS, _TERMS + SEATS], axis=1)
        logs = by_lives @ _BY_LIVES.T
        equity["by_lives"] = _rising(logs)
        equity["by_own_lives"] = _rising(logs + own @ _OWN.T)
        equity["by_order"] = np.exp(by_order)
        return equity
