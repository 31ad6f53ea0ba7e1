"""Learns the table of chances between hands from whole games, as a multinomial logit fitted by online Newton steps."""

import numpy as np

from scatlab.engine.layout import SEATS, Array
from scatlab.hint.net.layout import EQUITY

_LIVES = np.arange(EQUITY["by_lives"].shape[1])
# In a race between two random walks, the log odds are close to 2.4 times the difference of the roots of their lives.
_BY_LIVES = np.column_stack([np.sqrt(_LIVES), _LIVES == 1, _LIVES == 2])
_RACE = 2.4
_TERMS = _BY_LIVES.shape[1]
_MEMORY = 0.995
_PRIOR = 200.0


def first_equity() -> Array:
    equity = np.zeros(1, EQUITY)
    equity["by_lives"] = np.exp(_RACE * np.sqrt(_LIVES)) * (_LIVES > 0)
    equity["by_order"] = 1
    return equity


class EquityFit:
    def __init__(self, equity: Array) -> None:
        by_lives = np.linalg.lstsq(_BY_LIVES[1:], np.log(equity["by_lives"][0, :, 1:]).T)[0].T
        self._weights = np.hstack([by_lives, np.log(equity["by_order"][0])])
        self._information = np.zeros((*self._weights.shape, self._weights.shape[1]))

    def add(self, hands: Array, winners: Array) -> None:
        """`hands` are HAND_ROWs, and `winners` the winning seat of each `job`."""
        for players in np.unique(hands["players"]):
            rows = hands[hands["players"] == players]
            in_turn = (rows["dealer"][:, None] + 1 + np.arange(SEATS)) % SEATS
            lives = np.take_along_axis(rows["lives"], in_turn, axis=1)
            won = (in_turn == winners[rows["job"], None])[lives > 0].reshape(-1, players)
            order = np.broadcast_to(np.eye(SEATS)[:players], (len(rows), players, SEATS))
            terms = np.concatenate([_BY_LIVES[lives[lives > 0].reshape(-1, players)], order], axis=2)
            chances = np.exp(np.einsum("hst,t->hs", terms, self._weights[players]))
            chances /= chances.sum(axis=1, keepdims=True)
            centred = terms - np.einsum("hs,hst->ht", chances, terms)[:, None]
            self._information[players] *= _MEMORY
            self._information[players] += np.einsum("hst,hsu->tu", centred * chances[..., None], centred)
            firmness = self._information[players] + _PRIOR * np.eye(terms.shape[2])
            self._weights[players] += np.linalg.solve(firmness, centred[won].sum(axis=0))

    def equity(self) -> Array:
        equity = np.zeros(1, EQUITY)
        logs = self._weights[:, :_TERMS] @ _BY_LIVES.T
        # However few the games, another life is always worth something.
        logs = np.maximum.accumulate(logs[:, 1:] - 0.01 * _LIVES[1:], axis=1) + 0.01 * _LIVES[1:]
        equity["by_lives"][0, :, 1:] = np.exp(logs)
        equity["by_order"] = np.exp(self._weights[:, _TERMS:])
        return equity
