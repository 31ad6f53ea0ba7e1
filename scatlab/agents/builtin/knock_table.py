"""For the parts that knock by a table: the least score to knock with, by players still in and own turn."""

from collections.abc import Callable

import numpy as np

from scatlab.agents.builtin.strategy import Values, step
from scatlab.engine.intrinsics import u8
from scatlab.engine.layout import KNOCK, Record
from scatlab.engine.vectors import blocks, where
from scatlab.game.rules import MAX_SEATS, MIN_SEATS

KNOCK_TURNS = 32  # later turns knock like this one
_MOST_CHANGES = MAX_SEATS * KNOCK_TURNS


def knock_table(threshold: Callable[[int, int], float]) -> list[list[int]]:
    """The setting `knock_at`, from `threshold(players, turn)`. A seat's first turn is 1."""
    table = []
    for players in range(MAX_SEATS + 1):
        scores = [round(threshold(max(players, MIN_SEATS), turn)) for turn in range(1, KNOCK_TURNS + 1)]
        table.append([min(31, max(0, score)) for score in scores])
    return table


def _list_changes(settings: Values) -> Values:
    """The table as rows of (players, round, score). Each holds from there on, until a later row replaces it."""
    table = settings["knock_at"]
    changes = []
    for players in range(MIN_SEATS, MAX_SEATS + 1):
        scores = table[players]
        if players > MIN_SEATS and scores == table[players - 1]:
            continue
        for turn, score in enumerate(scores):
            if turn == 0 or score != scores[turn - 1]:
                changes.append((players, turn, score))
    return {"count": len(changes), "changes": np.resize(changes, (_MOST_CHANGES, 3))}


@step(_list_changes, count="u2", changes=("u1", (_MOST_CHANGES, 3)))
def look_up_knocks(view: Record, settings: Record, work: Record) -> None:
    """A look-up by lane cannot be vectorised, so each change in the table is applied to all the lanes past it."""
    at_first = u8(2 * settings.changes[0, 2])
    for block in blocks():
        work.knock_at[block] = at_first
    for change in range(1, settings.count):
        players = settings.changes[change, 0]
        first_round = settings.changes[change, 1]
        knock_at = u8(2 * settings.changes[change, 2])
        if players > view.seats:
            break
        for block in blocks():
            applies = (view.players[block] >= players) & (view.round[block] >= first_round)
            work.knock_at[block] = where(applies, knock_at, work.knock_at[block])


@step()
def knock_if_reached(view: Record, settings: Record, work: Record) -> None:
    for block in blocks():
        knocks = (view.may_knock[block] != 0) & (view.points[block] >= work.knock_at[block])
        view.move[block] = where(knocks, KNOCK, view.move[block])
