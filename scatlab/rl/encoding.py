"""The observations, actions and rewards that both environments share."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from scatlab.agents.user.batch import Batch
from scatlab.agents.user.forms import batch_agent
from scatlab.engine.layout import ACTION, DRAWN, THROWN, WHO, Array
from scatlab.errors import ScatlabError
from scatlab.game.cards import DECK
from scatlab.game.public import ACTIONS
from scatlab.game.rules import MAX_LIVES, Rules

CARDS = len(DECK)
# The four ways to start a turn, and then the throw of each card.
FIRST_THROW = len(ACTIONS)
ACTION_COUNT = FIRST_THROW + CARDS
ACTION_NAMES = (*ACTIONS, *(f"throw {card}" for card in DECK))
_TURNS_TOLD_APART = 20


class Seen(NamedTuple):
    """What one seat sees at some tables. The fields are those of `Batch`, which serves as well."""

    seat: int
    drawing: bool
    cards: Array
    top: Array
    upcard: Array
    known: Array
    history: Array
    lives: Array
    knocker: Array
    dealer: Array
    score: Array
    took: Array
    turn: Array
    stock_size: Array


def observation_size(seats: int) -> int:
    return (3 + 2 * seats) * CARDS + 3 * seats + 4


def observations(seen: Seen | Batch) -> Array:
    """A row of numbers from 0 to 1 for each table. Seats are counted from the observer's, going left."""
    count, seats = seen.lives.shape
    rows = np.arange(count)[:, None]
    around = (seen.seat + np.arange(seats)) % seats
    # A plane has a flag for each card: the hand, the card drawn, the top discard, each seat's known cards, and each
    # seat's throws. -1, for no card, lands in a spare last column.
    planes = np.zeros((count, 3 + 2 * seats, CARDS + 1), bool)
    planes[rows, 0, seen.cards[:, :DRAWN]] = True
    if not seen.drawing:
        planes[rows, 1, seen.cards[:, DRAWN:]] = True
    planes[rows, 2, seen.top[:, None]] = True
    planes[rows[:, None], 3 + np.arange(seats)[:, None], seen.known[:, around]] = True
    throwers = (seen.history[..., WHO] - seen.seat) % seats
    planes[rows, 3 + seats + throwers, seen.history[..., THROWN]] = True
    turn = np.minimum(seen.turn / _TURNS_TOLD_APART, 1)
    parts = (
        planes[..., :CARDS].reshape(count, -1),
        seen.lives[:, around] / (MAX_LIVES + 1),
        seen.knocker[:, None] == around,
        seen.dealer[:, None] == around,
        np.column_stack([seen.score / 31, seen.took, turn, seen.stock_size / CARDS]),
    )
    return np.concatenate(parts, axis=1, dtype="f4")


def history_shape(rules: Rules, seats: int) -> tuple[int, int]:
    """A knock just before the turn limit still gives the others their last turns."""
    return rules.turn_limit + seats, 4


def histories(seen: Seen | Batch, rules: Rules) -> Array:
    """For each table and each turn of its hand: the seat, its action, the top discard that it saw, and its throw.

    Seats are counted from the observer's, going left. -1 is no card, and fills the rows of the turns to come.
    """
    count, seats = seen.lives.shape
    turns = seen.history
    # The top discard is the last card thrown before the turn, or else the upcard.
    laid = np.column_stack([seen.upcard, turns[..., THROWN]])[:, :-1]
    last_laid = np.maximum.accumulate(np.where(laid >= 0, np.arange(laid.shape[1]), 0), axis=1)
    tops = np.take_along_axis(laid, last_laid, axis=1)
    rows = np.stack([(turns[..., WHO] - seen.seat) % seats, turns[..., ACTION], tops, turns[..., THROWN]], axis=2)
    result = np.full((count, *history_shape(rules, seats)), -1, "i1")
    result[:, : rows.shape[1]] = np.where(turns[..., WHO, None] >= 0, rows, -1)
    return result


def action_masks(batch: Batch) -> Array:
    masks = np.zeros((len(batch), ACTION_COUNT), bool)
    if batch.drawing:
        masks[:, :FIRST_THROW] = batch.legal
    else:
        np.put_along_axis(masks, FIRST_THROW + batch.cards, batch.legal, axis=1)
    return masks


def checked_actions(given: object, masks: Array, acting: Array | bool = True) -> Array:
    """An action for each row of `masks`. Those of the acting rows must be legal."""
    actions = np.asarray(given)
    if actions.shape != (len(masks),) or actions.dtype.kind not in "iu":
        raise ScatlabError(
            f"give {len(masks)} whole numbers as actions, not {actions.dtype} with shape {actions.shape}"
        )
    exists = (actions >= 0) & (actions < ACTION_COUNT)
    legal = exists & masks[np.arange(len(masks)), np.where(exists, actions, 0)]
    for row in np.flatnonzero(acting & ~legal)[:1]:
        allowed = ", ".join(f"{action} ({ACTION_NAMES[action]})" for action in np.flatnonzero(masks[row]))
        place = f" in row {row}" if len(masks) > 1 else ""
        raise ScatlabError(f"action {actions[row]}{place} is illegal: the legal ones are {allowed}")
    return actions


def engine_moves(batch: Batch, actions: Array) -> Array:
    return actions if batch.drawing else (FIRST_THROW + batch.cards == actions[:, None]).argmax(axis=1)


def loser_reward(seats: int) -> float:
    """The winner gets 1, and a game's rewards add up to 0."""
    return -1 / (seats - 1)


def as_agent(policy: Callable[..., Any], *, name: str = "policy", history: bool = False) -> Callable[[Batch], Array]:
    """An agent for `scatlab.run` and the like, from `policy(observations, action_masks)` that returns actions.

    With `history`, the policy is given the public histories as a third argument.
    """

    @batch_agent
    def agent(batch: Batch) -> Array:
        masks = action_masks(batch)
        more = [histories(batch, batch.rules)] if history else []
        actions = policy(observations(batch), masks.copy(), *more)
        return engine_moves(batch, checked_actions(actions, masks))

    agent.__name__ = name
    return agent
